/*
 * Rule 27. A host with a new or restored disk may have signed what it no longer knows. It
 * *recovers* by waiting until none of that can count any more. docs/ledger.md has the argument.
 */
#ifndef MPCD_LEDGER_RECOVERY_H
#define MPCD_LEDGER_RECOVERY_H

#include "mpcd/ledger/ledger.h"

/* The first table of the present term in which this host saw its challenge. Term 0 is none. */
struct recovery {
    uint64_t term, height;
};

/* True while it must neither sign nor serve. Never with three hosts: there every quorum and every
 * trio has an honest host that has forgotten nothing. */
bool is_recovering(const struct ledger *ledger);

/* The peers that say so of themselves. */
unsigned recovering_peers(const struct ledger *ledger);

/* The hosts that keep this one from recovering, as far as it can tell. */
unsigned recovery_waits_for(const struct ledger *ledger);

void recovery_advance(struct ledger *ledger);

#endif
