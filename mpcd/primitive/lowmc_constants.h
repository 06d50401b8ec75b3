/* The instances of LowMC. generator/lowmc_generator.c writes them at build time. */
#ifndef MPCD_PRIMITIVE_LOWMC_CONSTANTS_H
#define MPCD_PRIMITIVE_LOWMC_CONSTANTS_H

#include "mpcd/kernel/kernel.h"

#define LOWMC_BLOCK_BITS MATRIX_ROWS
#define LOWMC_BLOCK_BYTES ((size_t)LOWMC_BLOCK_BITS / 8)
#define LOWMC_KEY_BITS 128
#define LOWMC_SBOXES ((size_t)49)

/* A linear layer, once for each protocol. */
struct lowmc_layer {
    struct column columns[LOWMC_BLOCK_BITS];
    struct strip strips[MATRIX_STRIPS];
};

struct lowmc_key_matrix {
    struct column columns[LOWMC_KEY_BITS];
};

struct lowmc {
    size_t rounds;
    const struct lowmc_layer *layers;            /* one for each round */
    const struct column *constants;              /* likewise */
    const struct lowmc_key_matrix *key_matrices; /* one more: the first comes before the rounds */
};

extern const struct lowmc LOWMC_13, LOWMC_20;

#endif
