/* GF(2^64) and GF(2^128) from integer products, which take constant time on x86-64. */
#ifndef MPCD_KERNEL_PORTABLE_FIELD_H
#define MPCD_KERNEL_PORTABLE_FIELD_H

#include "mpcd/kernel/bitsliced.h"

__extension__ typedef unsigned __int128 product;

/*
 * The carry-less product. Each factor is dealt into five words that keep every fifth bit. An
 * integer product of two of those sums at most 13 ones in a position, so its carries stay within
 * the four empty bits above, and the position itself keeps the parity.
 */
static product carryless(uint64_t a, uint64_t b)
{
    const uint64_t fifths = 0x1084210842108421;
    const product wide_fifths = (product)fifths << 65 | fifths;
    product result = 0;

    UNROLLED
    for (unsigned sum = 0; sum < 5; sum++) {
        product parities = 0;
        UNROLLED
        for (unsigned i = 0; i < 5; i++)
            parities ^= (product)(a & fifths << i) * (b & fifths << (sum + 5 - i) % 5);
        result |= parities & wide_fifths << sum;
    }
    return result;
}

/* The carry-less product with a public factor of 8 bits. */
INLINE product times_modulus(uint64_t a, unsigned modulus)
{
    product result = 0;

    UNROLLED
    for (unsigned i = 0; i < 8; i++)
        if (modulus >> i & 1)
            result ^= (product)a << i;
    return result;
}

static uint64_t reduce(product wide)
{
    product once = times_modulus((uint64_t)(wide >> 64), GF64_MODULUS);

    return (uint64_t)(wide ^ once ^ times_modulus((uint64_t)(once >> 64), GF64_MODULUS));
}

static uint64_t mul(uint64_t a, uint64_t b)
{
    return reduce(carryless(a, b));
}

static uint64_t gf64_dot(const uint64_t *a, const uint64_t *b, size_t count)
{
    product sum = 0;

    for (size_t i = 0; i < count; i++)
        sum ^= carryless(a[i], b[i]);
    return reduce(sum);
}

static void gf64_add_scaled(uint64_t *out, const uint64_t *in, uint64_t scale, size_t count)
{
    for (size_t i = 0; i < count; i++)
        out[i] ^= mul(in[i], scale);
}

static struct gf128 gf128_dot(const struct gf128 *a, const struct gf128 *b, size_t count)
{
    product low = 0, middle = 0, high = 0; /* the parts that go with 1, X^64 and X^128 */

    for (size_t i = 0; i < count; i++) {
        low ^= carryless(a[i].low, b[i].low);
        middle ^= carryless(a[i].low, b[i].high) ^ carryless(a[i].high, b[i].low);
        high ^= carryless(a[i].high, b[i].high);
    }
    middle ^= high << 64 ^ times_modulus((uint64_t)(high >> 64), GF128_MODULUS);
    low ^= middle << 64 ^ times_modulus((uint64_t)(middle >> 64), GF128_MODULUS);
    return (struct gf128){(uint64_t)low, (uint64_t)(low >> 64)};
}

static void gf128_split(uint64_t *const out[2], const struct gf128 *in,
                        const uint64_t columns[128][2], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t h = 0; h < 2; h++) {
            uint64_t sum = 0;
            for (size_t j = 0; j < 64; j++)
                sum ^= (columns[j][h] & -(in[i].low >> j & 1)) ^
                       (columns[64 + j][h] & -(in[i].high >> j & 1));
            out[h][i] = sum;
        }
    }
}

#endif
