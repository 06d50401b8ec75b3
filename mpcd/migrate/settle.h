/*
 * The end of the three-party commit of version 1, for the changes that a store has left open. A
 * party that has prepared a change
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
#ifndef MPCD_MIGRATE_SETTLE_H
#define MPCD_MIGRATE_SETTLE_H

#include "mpcd/migrate/released_write.h"

/* Three rounds. Takes the newest open changes as far as the peers' answers allow. A write that
 * fails leaves its change open and the run intact, and is what this returns. */
symphony_status released_settle(struct run *run, struct store *store);

#endif
