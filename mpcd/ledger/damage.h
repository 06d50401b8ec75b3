/*
 * Damage to this host's copy of the table. Whoever meets some notes a key on whose path it lies.
 * The next fetch looks along those paths, even where the nodes above are as they should be.
 */
#ifndef MPCD_LEDGER_DAMAGE_H
#define MPCD_LEDGER_DAMAGE_H

#include "mpcd/ledger/draft.h"
#include "mpcd/ledger/ledger.h"

#define MAX_SUSPECTS 64 /* with that many, every path is suspect */

struct damage {
    size_t count;
    uint8_t suspects[MAX_SUSPECTS][LEDGER_KEY_BYTES];

    bool scrubbing;
    enum realm scrub_realm;
    uint8_t scrub_from[LEDGER_KEY_BYTES];
};

/* Notes the damage that a draft's failure stands for, if any. True if `status` is success. */
bool damage_check(struct ledger *ledger, const struct draft *draft, symphony_status status);

bool damage_is_below(const struct damage *damage, const struct place *place);

/* A fetch has ended, so all the suspect paths are sound. */
void damage_clear(struct ledger *ledger);

/* One step of a scrub, if one is under way. */
void damage_scrub(struct ledger *ledger);

#endif
