/* The four steps of the check, and the ever shorter claim that each hands to the next. */
#ifndef MPCD_BINARY_CHECK_STEPS_H
#define MPCD_BINARY_CHECK_STEPS_H

#include "mpcd/binary/xor.h"

/* A shared element of F = GF(2^64), and a shared vector. */
struct element {
    uint64_t share[SIDES];
};

struct vector {
    uint64_t *share[SIDES];
    size_t count;
};

/* <x, z> = value, with the entries in `count` terms. There is room for one more. */
struct long_claim {
    struct terms *terms;
    size_t count;
    struct element value;

    /* The kernel's line_products of all the terms. They are summed as the terms are written, a few
     * at a time, so that each level reads the long vectors from memory once and not twice. */
    uint64_t line_products[2];
};

#define TERMS_IN_CACHE 32

/* x z = value. */
struct triple {
    struct element x, z, value;
};

/* Steps 1 and 2, three rounds: all claims become one inner product. */
struct long_claim compress(struct run *run);

/* Step 3, two rounds for each halving or fold. */
struct triple shorten(struct run *run, struct long_claim claim);

/* One round. Reshares `additive` in place, and returns the replicated vector. */
struct vector reshare_vector(struct run *run, enum step step, uint64_t *additive, size_t count);

/* The public matrix a[j] b[k], row by row. */
uint64_t *outer_product(struct run *run, const uint64_t *a, size_t rows, const uint64_t *b,
                        size_t columns);

/* The sum of weights[i] v[i], for public weights. */
struct element weighted_sum(const struct run *run, struct vector v, const uint64_t *weights);

static inline struct element plus(struct element a, struct element b)
{
    return (struct element){{a.share[0] ^ b.share[0], a.share[1] ^ b.share[1]}};
}

static inline struct element times(const struct run *run, struct element a, uint64_t scale)
{
    return (struct element){
        {gf64_mul(run->kernel, a.share[0], scale), gf64_mul(run->kernel, a.share[1], scale)}};
}

static inline struct element entry(struct vector v, size_t i)
{
    return (struct element){{v.share[0][i], v.share[1][i]}};
}

static inline uint64_t *draw_elements(struct run *run, struct prg *coin, size_t count)
{
    return draw(run, coin, count * sizeof(uint64_t));
}

#endif
