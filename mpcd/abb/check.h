/*
 * The batched check of everything that a run has claimed and opened. docs/check.md explains it and
 * bounds the chance that a cheat passes.
 */
#ifndef MPCD_ABB_CHECK_H
#define MPCD_ABB_CHECK_H

#include "mpcd/abb/abb.h"

/* One round. Compares the digest of every public value of the run with both peers. */
void verify_openings(struct abb *abb);

/* About 14 rounds. Checks all claims, and on the way the openings. It tells only pass or fail. */
symphony_status verify(struct abb *abb);

/* For long computations, at a point where all is claimed: verifies early if the claims have grown
 * large, which bounds their memory. It releases nothing, and the run must still end in verify(). */
void verify_when_due(struct abb *abb);

#endif
