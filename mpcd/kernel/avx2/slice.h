/* Bytes to planes and back, 32 lanes at a time. */
#ifndef MPCD_KERNEL_AVX2_SLICE_H
#define MPCD_KERNEL_AVX2_SLICE_H

#include <string.h>

#include "mpcd/kernel/avx2/vector.h"

static void slice(uint8_t *planes, const uint8_t *bytes, size_t stride)
{
    for (size_t at = 0; at < stride; at += 4) {
        __m256i lanes = load(bytes + 8 * at);

        UNROLLED
        for (size_t j = 0; j < 8; j++) {
            int top_bits = _mm256_movemask_epi8(lanes);
            memcpy(planes + (7 - j) * stride + at, &top_bits, 4);
            lanes = _mm256_add_epi8(lanes, lanes);
        }
    }
}

static void unslice(uint8_t *bytes, const uint8_t *planes, size_t stride)
{
    const int64_t ones = 0x0101010101010101;
    const __m256i byte_of_lane = _mm256_setr_epi64x(0, ones, 2 * ones, 3 * ones);
    const __m256i bit_of_lane = _mm256_set1_epi64x((int64_t)0x8040201008040201);

    for (size_t at = 0; at < stride; at += 4) {
        __m256i lanes = _mm256_setzero_si256();

        UNROLLED
        for (size_t j = 0; j < 8; j++) {
            int plane = 0;
            memcpy(&plane, planes + (7 - j) * stride + at, 4);
            __m256i spread = _mm256_shuffle_epi8(_mm256_set1_epi32(plane), byte_of_lane);
            __m256i minus_bit = _mm256_cmpeq_epi8(spread & bit_of_lane, bit_of_lane);
            lanes = _mm256_sub_epi8(_mm256_add_epi8(lanes, lanes), minus_bit);
        }
        store(bytes + 8 * at, lanes);
    }
}

#endif
