/*
 * The batched check of everything that a run has claimed and opened. docs/check.md explains it and
 * bounds the chance that a cheat passes.
 */
#ifndef MPCD_BINARY_CHECK_H
#define MPCD_BINARY_CHECK_H

#include "mpcd/run/run.h"

/* About 14 rounds. The binary engine's part of verify(). */
void check_claims(struct run *run);

/* For long computations, at a point where all is claimed: verifies early if the claims have grown
 * large, which bounds their memory. It releases nothing, and the run must still end in verify(). */
void verify_when_due(struct run *run);

#endif
