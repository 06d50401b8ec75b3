/* The batched check of one field's claims. docs/check.md explains it, and bounds a cheat's chance.
 */
#ifndef MPCD_PRIME_CHECK_H
#define MPCD_PRIME_CHECK_H

#include "mpcd/prime/tape.h"

/* 8 + 2 ceil(log2 n) rounds for n > 0 terms. It latches a failure, and uses the tape up. */
void check_tape(struct run *run, const struct prime_tape *tape);

#endif
