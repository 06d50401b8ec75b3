/*
 * The three-party commit. A party that has prepared a change
 *
 *   - commits when both peers say that they have prepared it too (or have committed);
 *   - renounces when a peer says that it has renounced, as one does that never prepared;
 *   - takes on the other decision when both peers say that they have made it;
 *   - drops the version that lost only when both peers say that they have decided as it did.
 *
 * So no version is lost on the word of one peer. A peer that tells its neighbours different things
 * can leave a change open, with both versions kept, for as long as it goes on lying. No party turns
 * against an honest peer, so once both honest parties agree, that is final.
 */
#ifndef MPCD_LEDGER_SETTLE_H
#define MPCD_LEDGER_SETTLE_H

#include "mpcd/run/run.h"
#include "mpcd/store/store_write.h"

/* Three rounds. Takes every open change as far as the peers' answers allow. It runs after each
 * prepared change and whenever the store lane connects, which is all that crash recovery needs.
 *
 * A write that fails leaves its change open and the run intact, since the lane also looks keys up.
 * Returns the set of parties that could not store their part of this party's newest change. */
unsigned settle(struct run *run, struct store *store);

#endif
