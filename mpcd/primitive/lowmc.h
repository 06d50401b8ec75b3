/*
 * The block cipher LowMC, with shared keys and blocks. Bit i of a key or a block is bit i % 8 of
 * byte i / 8. The protocols are those of Grassi, Rechberger, Rotaru, Scholl and Smart (2016).
 */
#ifndef MPCD_PRIMITIVE_LOWMC_H
#define MPCD_PRIMITIVE_LOWMC_H

#include "mpcd/binary/secret.h"
#include "mpcd/primitive/lowmc_constants.h"

static inline size_t lowmc_schedule_bytes(const struct lowmc *cipher)
{
    return (cipher->rounds + 1) * LOWMC_BLOCK_BYTES;
}

/* Local. Fills `schedule` with the round keys, each with its round's constant added. */
void lowmc_expand_key(const struct run *run, const struct lowmc *cipher, struct secret key,
                      struct secret schedule);

/* Neighbouring blocks under one key. */
struct lowmc_stretch {
    struct secret schedule;
    size_t blocks;
};

/* Blocks to be enciphered in place, and the stretches that cover them. */
struct lowmc_batch {
    const struct lowmc *cipher;
    struct secret blocks;
    const struct lowmc_stretch *stretches;
    size_t count;
};

/* One round for each of the cipher's. They differ in local work: the first pays for each block, and
 * the second about 32 times as much for each 256. */
void lowmc_by_vectors(struct run *run, const struct lowmc_batch *batch);
void lowmc_by_four_russians(struct run *run, const struct lowmc_batch *batch);

#endif
