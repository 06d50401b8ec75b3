/*
 * Comparing the three stores of version 1, and repairing one from the other two. That is how a
 * damaged row, a restore from an old backup and a party that starts with nothing all come back into
 * step.
 *
 * A party takes a version only if both peers hold it, if it is later than the party's own, and if
 * the share from each peer matches the other peer's commitment. So one peer can neither plant a
 * version nor, together with a stale party, roll one back. A party is only ever sent the two shares
 * that are its own.
 */
#ifndef MPCD_MIGRATE_MEND_H
#define MPCD_MIGRATE_MEND_H

#include "mpcd/migrate/released_store.h"

/* A pass over all objects, in the order of their ids. All zeros is one that has yet to start. */
struct mending {
    uint8_t after[ID_BYTES];
    bool done;
    uint64_t repaired;  /* objects that this party was given */
    uint64_t given;     /* shares that it has sent to a peer, even in a step that then failed */
    uint64_t unmatched; /* objects on which the stores differ beyond repair */
    uint8_t first_unmatched[ID_BYTES];

    /* The ids of those among them of which this party has a version that no peer has. The pass's
     * owner frees it. */
    struct buffer strays;
};

/* Three rounds, within a run. Deals with the next few hundred objects. A write that fails leaves
 * the run intact, and is what this returns. */
symphony_status released_mend(struct run *run, struct store *store, struct mending *mending);

#endif
