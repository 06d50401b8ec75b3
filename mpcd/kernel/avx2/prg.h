/* AES-256 in counter mode on the processor's AES instructions. */
#ifndef MPCD_KERNEL_AVX2_PRG_H
#define MPCD_KERNEL_AVX2_PRG_H

#include <string.h>

#include "mpcd/kernel/avx2/vector.h"

#define PRG_REGISTERS 8

static void prg_init(struct prg *prg, const uint8_t key[PRG_KEY_BYTES])
{
    __m128i *keys = (__m128i *)prg->round_keys;

    memcpy(keys, key, PRG_KEY_BYTES);
    for (size_t round = 2; round <= PRG_ROUNDS; round++) {
        /* With four equal columns ShiftRows does nothing, and a last round is SubWord. */
        __m128i word = _mm_shuffle_epi32(keys[round - 1], 0xff);
        __m128i constant = _mm_setzero_si128();
        __m128i sums = keys[round - 2];

        if (round % 2 == 0) {
            word = _mm_alignr_epi8(word, word, 1);
            constant = _mm_set1_epi32(1 << (round / 2 - 1));
        }
        sums ^= _mm_slli_si128(sums, 4);
        sums ^= _mm_slli_si128(sums, 8);
        keys[round] = sums ^ _mm_aesenclast_si128(word, constant);
    }
    prg->counter = 0;
}

/* XORs two blocks for each of `registers` into `bytes`. The counter is the caller's to advance. */
INLINE void xor_blocks(const struct prg *prg, uint8_t *bytes, size_t registers)
{
    __m256i counter = _mm256_setr_epi64x((int64_t)prg->counter, 0, (int64_t)prg->counter + 1, 0);
    __m256i state[PRG_REGISTERS];

    UNROLLED
    for (size_t i = 0; i < registers; i++) {
        state[i] = counter ^ broadcast_128(prg->round_keys[0]);
        counter = _mm256_add_epi64(counter, _mm256_setr_epi64x(2, 0, 2, 0));
    }
    UNROLLED
    for (size_t round = 1; round < PRG_ROUNDS; round++) {
        __m256i key = broadcast_128(prg->round_keys[round]);
        UNROLLED
        for (size_t i = 0; i < registers; i++)
            state[i] = AES_ROUND(state[i], key);
    }
    __m256i last_key = broadcast_128(prg->round_keys[PRG_ROUNDS]);
    UNROLLED
    for (size_t i = 0; i < registers; i++) {
        uint8_t *at = bytes + i * sizeof(__m256i);
        store(at, load(at) ^ AES_LAST_ROUND(state[i], last_key));
    }
}

static void prg_xor(struct prg *prg, uint8_t *bytes, size_t length)
{
    uint8_t tail[PRG_REGISTERS * sizeof(__m256i)] = {0};

    for (; length >= sizeof tail; bytes += sizeof tail, length -= sizeof tail) {
        xor_blocks(prg, bytes, PRG_REGISTERS);
        prg->counter += sizeof tail / 16;
    }
    if (length == 0)
        return;
    memcpy(tail, bytes, length);
    xor_blocks(prg, tail, PRG_REGISTERS);
    prg->counter += (length + 15) / 16;
    memcpy(bytes, tail, length);
    explicit_bzero(tail, sizeof tail);
}

#endif
