/* GF(2^64), four elements to a register, and GF(2^128). Sums of products are reduced once. */
#ifndef MPCD_KERNEL_AVX2_FIELD_H
#define MPCD_KERNEL_AVX2_FIELD_H

#include "mpcd/kernel/avx2/vector.h"

/* Two unreduced 128-bit values that sum to the inner product of four pairs. */
INLINE __m256i dot_4(__m256i a, __m256i b)
{
    return CLMUL(a, b, 0x00) ^ CLMUL(a, b, 0x11);
}

/* Adds the two halves of `wide` and reduces. */
INLINE uint64_t reduce_sum(__m256i wide)
{
    const __m128i modulus = _mm_cvtsi32_si128(GF64_MODULUS);
    __m128i sum = LOW(wide) ^ HIGH(wide);
    __m128i once = _mm_clmulepi64_si128(sum, modulus, 0x01);

    return (uint64_t)_mm_cvtsi128_si64(sum ^ once ^ _mm_clmulepi64_si128(once, modulus, 0x01));
}

/* Four products. Y^64 high = (1 + Y) (1 + Y^3) high, and a table reduces what that shifts out. */
INLINE __m256i mul_4(__m256i a, __m256i b)
{
    /* A product has 127 bits, so the top nibble of `high` is below 8. */
    static const uint8_t shifted_out[16] = {0x00, 0x1b, 0x2d, 0x36, 0x5a, 0x41, 0x77, 0x6c};
    __m256i even = CLMUL(a, b, 0x00), odd = CLMUL(a, b, 0x11);
    __m256i low = _mm256_unpacklo_epi64(even, odd), high = _mm256_unpackhi_epi64(even, odd);
    __m256i once = high ^ _mm256_add_epi64(high, high);

    return low ^ once ^ _mm256_slli_epi64(once, 3) ^
           _mm256_shuffle_epi8(broadcast_128(shifted_out), _mm256_srli_epi64(high, 60));
}

INLINE __m256i times_y(__m256i a)
{
    __m256i overflow = _mm256_cmpgt_epi64(_mm256_setzero_si256(), a);

    return _mm256_add_epi64(a, a) ^ (overflow & _mm256_set1_epi64x(GF64_MODULUS));
}

INLINE __m256i only(uint64_t element)
{
    return _mm256_zextsi128_si256(_mm_cvtsi64_si128((int64_t)element));
}

static uint64_t gf64_dot(const uint64_t *a, const uint64_t *b, size_t count)
{
    __m256i sum = _mm256_setzero_si256();
    size_t i = 0;

    for (; i + 4 <= count; i += 4)
        sum ^= dot_4(load(a + i), load(b + i));
    for (; i < count; i++)
        sum ^= CLMUL(only(a[i]), only(b[i]), 0x00);
    return reduce_sum(sum);
}

static void gf64_add_scaled(uint64_t *out, const uint64_t *in, uint64_t scale, size_t count)
{
    __m256i scales = _mm256_set1_epi64x((int64_t)scale);
    size_t i = 0;

    for (; i + 4 <= count; i += 4)
        store(out + i, load(out + i) ^ mul_4(load(in + i), scales));
    for (; i < count; i++)
        out[i] ^= reduce_sum(CLMUL(only(in[i]), scales, 0x00));
}

static struct gf128 gf128_dot(const struct gf128 *a, const struct gf128 *b, size_t count)
{
    const __m128i modulus = _mm_cvtsi32_si128(GF128_MODULUS);
    __m128i low = _mm_setzero_si128(), middle = low, high = low; /* with 1, X^64 and X^128 */
    struct gf128 sum;

    for (size_t i = 0; i < count; i++) {
        __m128i x = _mm_loadu_si128((const __m128i *)(a + i));
        __m128i y = _mm_loadu_si128((const __m128i *)(b + i));
        low ^= _mm_clmulepi64_si128(x, y, 0x00);
        middle ^= _mm_clmulepi64_si128(x, y, 0x01) ^ _mm_clmulepi64_si128(x, y, 0x10);
        high ^= _mm_clmulepi64_si128(x, y, 0x11);
    }
    middle ^= _mm_slli_si128(high, 8) ^ _mm_clmulepi64_si128(high, modulus, 0x01);
    low ^= _mm_slli_si128(middle, 8) ^ _mm_clmulepi64_si128(middle, modulus, 0x01);
    _mm_storeu_si128((__m128i *)&sum, low);
    return sum;
}

/* Bit by bit, for a few elements: lift.h has the way for many. */
static void split_few(uint64_t *const out[2], const struct gf128 *in,
                      const uint64_t columns[128][2], size_t count)
{
    for (size_t i = 0; i < count; i += 4) {
        size_t here = count - i < 4 ? count - i : 4;
        __m256i words[2] = {0}, sums[2] = {0};

        for (size_t e = 0; e < here; e++) {
            words[0][e] = (int64_t)in[i + e].low;
            words[1][e] = (int64_t)in[i + e].high;
        }
        for (size_t j = 64; j-- > 0;) {
            UNROLLED
            for (size_t w = 0; w < 2; w++) {
                __m256i top_bit = _mm256_cmpgt_epi64(_mm256_setzero_si256(), words[w]);
                sums[0] ^= top_bit & _mm256_set1_epi64x((int64_t)columns[64 * w + j][0]);
                sums[1] ^= top_bit & _mm256_set1_epi64x((int64_t)columns[64 * w + j][1]);
                words[w] = _mm256_add_epi64(words[w], words[w]);
            }
        }
        for (size_t e = 0; e < here; e++) {
            out[0][i + e] = (uint64_t)sums[0][e];
            out[1][i + e] = (uint64_t)sums[1][e];
        }
    }
}

#endif
