/* GHASH (SP 800-38D) as inner products with the powers of H, which is never opened. */
#ifndef MPCD_PRIMITIVE_GHASH_H
#define MPCD_PRIMITIVE_GHASH_H

#include "mpcd/binary/secret.h"

/* log2(n) rounds. Each string has room for H^n, ..., H^2, H, and comes with H as its last block. */
void ghash_powers(struct run *run, const struct secret *powers, size_t count);

struct ghash_call {
    struct secret powers;
    struct secret state;  /* one block, updated in place */
    struct secret blocks; /* aligned; they are spoiled */
};

/* One round for as many blocks as there are powers. All calls share their rounds. */
void ghash_run(struct run *run, struct ghash_call *calls, size_t count);

#endif
