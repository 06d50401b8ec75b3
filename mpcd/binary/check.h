/*
 * The batched check of everything that a run has claimed and opened. docs/check.md explains it and
 * bounds the chance that a cheat passes.
 */
#ifndef MPCD_BINARY_CHECK_H
#define MPCD_BINARY_CHECK_H

#include "mpcd/run/run.h"

/* About 14 rounds. The binary engine's part of verify(). */
void check_claims(struct run *run);

size_t binary_claimed_bytes(const struct run *run);

#endif
