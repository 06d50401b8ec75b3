#include "mpcd/binary/dot.h"

#include <string.h>

#include "mpcd/binary/claim.h"
#include "mpcd/binary/quadratic_constants.h"

/* Adds the inner product of two public or single-share vectors of `bytes` to `sum`. */
static void add_dot(const struct run *run, enum wide_field field, uint8_t *sum, const void *x,
                    const void *y, size_t bytes)
{
    union {
        struct gf128 element;
        uint8_t bytes[GF128];
    } dot = {.bytes = {0}};

    if (field == GF64)
        dot.element.low = run->kernel->gf64_dot(x, y, bytes / GF64);
    else
        dot.element = run->kernel->gf128_dot(x, y, bytes / GF128);
    xor_bytes(sum, dot.bytes, field);
}

static void claim_64(struct run *run, const struct dot *dot)
{
    struct dot_claim *claimed = claim_dot(run, dot->x.length / GF64);

    for (unsigned side = 0; side < SIDES; side++) {
        memcpy(dot_vector(claimed, DOT_X, side), dot->x.share[side], dot->x.length);
        memcpy(dot_vector(claimed, DOT_Z, side), dot->y.share[side], dot->y.length);
        memcpy(&claimed->result[side], dot->result.share[side], GF64);
    }
}

/* Writes the n elements as a0 + a1 X: first all a0, then all a1. */
static void split(const struct run *run, uint64_t *halves, const void *elements, size_t n)
{
    run->kernel->gf128_split((uint64_t *[]){halves, halves + n}, elements, POWERS_OF_X, n);
}

/*
 * With X^2 = s + t X, the product of x0 + x1 X and y0 + y1 X is two inner products over GF(2^64):
 *     (x0, x1) . (y0, s y1)  +  (x0, x1) . (y1, y0 + t y1) X.
 */
static void claim_128(struct run *run, const struct dot *dot)
{
    const uint64_t s = POWERS_OF_X[2][0], t = POWERS_OF_X[2][1];
    size_t n = dot->x.length / GF128, half = n * sizeof(uint64_t);
    struct dot_claim *low = claim_dot(run, 2 * n), *high = claim_dot(run, 2 * n);

    for (unsigned side = 0; side < SIDES; side++) {
        uint64_t *z_low = dot_vector(low, DOT_Z, side), *z_high = dot_vector(high, DOT_Z, side);
        uint64_t result[2];

        split(run, dot_vector(low, DOT_X, side), dot->x.share[side], n);
        memcpy(dot_vector(high, DOT_X, side), dot_vector(low, DOT_X, side), 2 * half);

        split(run, z_low, dot->y.share[side], n);
        const uint64_t *y1 = memcpy(z_high, z_low + n, half);
        memcpy(z_high + n, z_low, half);
        run->kernel->gf64_add_scaled(z_high + n, y1, t, n);
        memset(z_low + n, 0, half);
        run->kernel->gf64_add_scaled(z_low + n, y1, s, n);

        split(run, result, dot->result.share[side], 1);
        low->result[side] = result[0];
        high->result[side] = result[1];
    }
}

void dot_products(struct run *run, enum wide_field field, const struct dot *dots, size_t count)
{
    struct scope scope = scope_enter(run);
    struct secret results = secret_zeros(run, count * field);

    for (size_t i = 0; i < count; i++) {
        struct secret x = dots[i].x, y = dots[i].y;
        uint8_t *sum = results.share[0] + i * field;

        require(x.length == y.length && x.length % field == 0);
        add_dot(run, field, sum, x.share[0], y.share[0], x.length);
        add_dot(run, field, sum, x.share[0], y.share[1], x.length);
        add_dot(run, field, sum, x.share[1], y.share[0], x.length);
    }
    reshare_bytes(run, STEP_RESHARE, results.share, results.length);
    claim_owed(run, results.length);

    for (size_t i = 0; i < count; i++) {
        secret_copy(dots[i].result, secret_part(results, i * field, field));
        (field == GF64 ? claim_64 : claim_128)(run, &dots[i]);
    }
    scope_leave(run, scope);
}
