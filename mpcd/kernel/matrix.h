/* Public matrices of bits with 256 rows, times one vector or times many. Like bitsliced.h, this
 * text is compiled for each set. */
#ifndef MPCD_KERNEL_MATRIX_H
#define MPCD_KERNEL_MATRIX_H

#include <string.h>

#include "mpcd/kernel/bitsliced.h"

#define COLUMN_REGISTERS (COLUMN_BYTES / REGISTER_BYTES)

typedef int16_t signed_bits __attribute__((vector_size(REGISTER_BYTES)));

static void sum_columns(uint8_t *out, const uint8_t *in, const struct column *columns, size_t count)
{
    bits sum[COLUMN_REGISTERS] = {0};

    for (size_t first = 0; first < count; first += 16) {
        uint16_t word = 0;

        memcpy(&word, in + first / 8, sizeof word);
        bits everywhere = (bits){0} + word;
        UNROLLED
        for (int j = 0; j < 16; j++) {
            bits mask = (bits)((signed_bits)(everywhere << (15 - j)) >> 15);
            UNROLLED
            for (size_t r = 0; r < COLUMN_REGISTERS; r++)
                sum[r] ^= mask & load_bits(columns[first + (size_t)j].bits + r * REGISTER_BYTES);
        }
    }
    memcpy(out, sum, sizeof sum);
}

/* table[m] = the XOR of the planes j that have bit j set in m. */
INLINE void tabulate(bits table[256], const uint8_t *planes, size_t stride)
{
    bits eight[8], low[8] = {0};

    load_planes(eight, planes, 8, stride);
    UNROLLED
    for (unsigned m = 1; m < 8; m++)
        low[m] = low[m & (m - 1)] ^ eight[__builtin_ctz(m)];

    /* In Gray's order, each group of 8 entries differs from the last by one plane. */
    bits high = {0};
    UNROLLED
    for (unsigned step = 0; step < 32; step++) {
        if (step > 0)
            high ^= eight[3 + __builtin_ctz(step)];
        UNROLLED
        for (unsigned m = 0; m < 8; m++)
            table[8 * (step ^ step >> 1) + m] = high ^ low[m];
    }
}

/* Two tables at a time, which with the sums still fit the first cache. */
static void four_russians(uint8_t *planes, const struct strip *strips, size_t stride)
{
    bits tables[2][256], sums[MATRIX_ROWS];

    for (size_t at = 0; at < stride; at += REGISTER_BYTES) {
        memset(sums, 0, sizeof sums);
        for (size_t s = 0; s < MATRIX_STRIPS; s += 2) {
            for (size_t t = 0; t < 2; t++)
                tabulate(tables[t], planes + 8 * (s + t) * stride + at, stride);
            UNROLLED
            for (size_t i = 0; i < MATRIX_ROWS; i++)
                sums[i] ^= tables[0][strips[s].rows[i]] ^ tables[1][strips[s + 1].rows[i]];
        }
        store_planes(planes + at, sums, MATRIX_ROWS, stride);
    }
}

#endif
