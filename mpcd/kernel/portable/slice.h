/* Bytes to planes and back, by transposing 8 x 8 bits at a time. */
#ifndef MPCD_KERNEL_PORTABLE_SLICE_H
#define MPCD_KERNEL_PORTABLE_SLICE_H

#include "mpcd/kernel/bitsliced.h"

/* Swaps the bits of `mask` with those `distance` above them. */
INLINE uint64_t swap_bits(uint64_t word, uint64_t mask, unsigned distance)
{
    uint64_t difference = (word ^ word >> distance) & mask;

    return word ^ difference ^ difference << distance;
}

static void transpose(uint8_t *out, size_t out_step, const uint8_t *in, size_t in_step)
{
    uint64_t square = 0;

    for (size_t i = 0; i < 8; i++)
        square |= (uint64_t)in[i * in_step] << 8 * i;
    square = swap_bits(square, 0x00aa00aa00aa00aa, 7);
    square = swap_bits(square, 0x0000cccc0000cccc, 14);
    square = swap_bits(square, 0x00000000f0f0f0f0, 28);
    for (size_t i = 0; i < 8; i++)
        out[i * out_step] = (uint8_t)(square >> 8 * i);
}

static void slice(uint8_t *planes, const uint8_t *bytes, size_t stride)
{
    for (size_t at = 0; at < stride; at++)
        transpose(planes + at, stride, bytes + 8 * at, 1);
}

static void unslice(uint8_t *bytes, const uint8_t *planes, size_t stride)
{
    for (size_t at = 0; at < stride; at++)
        transpose(bytes + 8 * at, 1, planes + at, stride);
}

#endif
