/* Step 3 of the check: from a long inner product to a single product. */
#include <string.h>

#include "mpcd/binary/check_steps.h"

/* A fold by k costs k / 2 times the arithmetic of a halving, in the same two rounds. From this many
 * terms down, the rounds cost more than the arithmetic. */
#define FOLDED_TERMS 16
#define WIDEST_FOLD 16

struct short_claim {
    struct vector x, z;
    struct element value;
};

/*
 * One level of MAESTRO's Protocol 2. The inner product of the lines is h(T) = c0 + c1 T + c2 T^2,
 * and the claim is h(0) + h(1) = c1 + c2. So c0 and c2 are reshared, and the new claim is h(r).
 */
static void halve(struct run *run, struct long_claim *claim)
{
    struct vector h = reshare_vector(run, STEP_HALVE, claim->line_products, 2);
    struct prg challenges = coin(run);
    uint64_t r = *draw_elements(run, &challenges, 1);

    struct element c0 = entry(h, 0), c2 = entry(h, 1), c1 = plus(claim->value, c2);
    claim->value = plus(c0, times(run, plus(c1, times(run, c2, r)), r));
    memset(claim->terms + claim->count, 0, sizeof *claim->terms);
    claim->count = divide_up(claim->count, 2);
    memset(claim->line_products, 0, sizeof claim->line_products);
    for (size_t done = 0; done < claim->count; done += TERMS_IN_CACHE) {
        size_t some = min_size(claim->count - done, TERMS_IN_CACHE);

        run->kernel->lines_at(claim->terms + done, claim->terms + 2 * done, r, some);
        run->kernel->line_products(claim->line_products, claim->terms + done, some);
    }
}

/* Zeros, with room to pad for any fold. */
static struct vector new_vector(struct run *run, size_t count)
{
    size_t bytes = (count + WIDEST_FOLD) * sizeof(uint64_t);

    return (struct vector){{scratch_zeros(run, bytes), scratch_zeros(run, bytes)}, count};
}

static struct short_claim flatten(struct run *run, struct long_claim claim)
{
    size_t count = claim.count * CELL_LANES;
    struct short_claim flat = {new_vector(run, count), new_vector(run, count), claim.value};

    for (size_t t = 0; t < claim.count; t++) {
        for (unsigned side = 0; side < SIDES; side++) {
            memcpy(flat.x.share[side] + t * CELL_LANES, claim.terms[t].x[side],
                   sizeof claim.terms->x[0]);
            memcpy(flat.z.share[side] + t * CELL_LANES, claim.terms[t].z[side],
                   sizeof claim.terms->z[0]);
        }
    }
    return flat;
}

/* The sum of weights[j] times part j of v, for `width` parts of `length`. */
static struct vector combine_parts(struct run *run, struct vector v, const uint64_t *weights,
                                   size_t width, size_t length)
{
    struct vector sum = new_vector(run, length);

    for (unsigned side = 0; side < SIDES; side++)
        for (size_t j = 0; j < width; j++)
            run->kernel->gf64_add_scaled(sum.share[side], v.share[side] + j * length, weights[j],
                                         length);
    return sum;
}

/* Additive shares of G[j][k] = <part j of x, part k of z>. */
static uint64_t *local_gram(struct run *run, const struct short_claim *claim, size_t width,
                            size_t length)
{
    uint64_t *gram = scratch(run, width * width * sizeof *gram);
    uint64_t *left = scratch(run, 2 * width * length * sizeof *left);
    uint64_t *right = scratch(run, 2 * width * length * sizeof *right);

    /* A local product is (x0, x1) . (z0 + z1, z0), so each entry is one plain inner product. */
    for (size_t i = 0; i < width * length; i++) {
        left[2 * i] = claim->x.share[0][i];
        left[2 * i + 1] = claim->x.share[1][i];
        right[2 * i] = claim->z.share[0][i] ^ claim->z.share[1][i];
        right[2 * i + 1] = claim->z.share[0][i];
    }
    for (size_t j = 0; j < width; j++)
        for (size_t k = 0; k < width; k++)
            gram[j * width + k] =
                run->kernel->gf64_dot(left + 2 * j * length, right + 2 * k * length, 2 * length);
    return gram;
}

/*
 * Cuts both vectors into `width` parts and reshares their Gram matrix G, whose trace is the claim.
 * The new claim is that <a.x, b.z> = a.G.b + weight (trace of G + the old claim).
 */
static void fold(struct run *run, struct short_claim *claim, size_t width)
{
    size_t length = divide_up(claim->x.count, width);
    struct vector gram =
        reshare_vector(run, STEP_FOLD, local_gram(run, claim, width, length), width * width);

    struct prg challenges = coin(run);
    const uint64_t *a = draw_elements(run, &challenges, width);
    const uint64_t *b = draw_elements(run, &challenges, width);
    uint64_t weight = *draw_elements(run, &challenges, 1);

    uint64_t *weights = outer_product(run, a, width, b, width);
    for (size_t j = 0; j < width; j++)
        weights[j * width + j] ^= weight;
    claim->value = plus(weighted_sum(run, gram, weights), times(run, claim->value, weight));
    claim->x = combine_parts(run, claim->x, a, width, length);
    claim->z = combine_parts(run, claim->z, b, width, length);
}

/* The narrowest fold that needs no more folds in all than the widest would. */
static size_t fold_width(size_t count)
{
    size_t later = 1;

    while (later * WIDEST_FOLD < count)
        later *= WIDEST_FOLD;
    return divide_up(count, later);
}

struct triple shorten(struct run *run, struct long_claim claim)
{
    while (claim.count > FOLDED_TERMS)
        halve(run, &claim);

    struct short_claim flat = flatten(run, claim);
    while (flat.x.count > 1)
        fold(run, &flat, fold_width(flat.x.count));
    return (struct triple){entry(flat.x, 0), entry(flat.z, 0), flat.value};
}
