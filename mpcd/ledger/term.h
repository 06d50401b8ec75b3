/*
 * Terms. With a warrant, each host signs a start for the next term from its own table, and so from
 * none that it is ahead of (rule 19). If their tables differed, they catch up and try the term
 * after.
 */
#ifndef MPCD_LEDGER_TERM_H
#define MPCD_LEDGER_TERM_H

#include "mpcd/ledger/ledger.h"
#include "mpcd/ledger/pledges.h"

struct term {
    /* A host that has a warrant votes no more. By this time the last block has reached all hosts,
     * so that they sign the same start. */
    int64_t quiet_at;

    uint64_t watched; /* the promised term for which a quorum was seen to have signed */
    int64_t give_up_at;
    int64_t follow_at[MAX_HOSTS]; /* when each peer may next lead this host to a term */
};

/* This host has just taken a warrant. */
void term_let_settle(struct ledger *ledger);

/* Signs a start whose fields are filled in. `pledges` are still to be stored. */
symphony_status term_propose(const struct ledger *ledger, const struct start *start,
                             struct pledges *pledges);

/* Begins the term of the start that this host signed last, of whatever kind, if it is complete. */
void term_complete(struct ledger *ledger);

void term_advance(struct ledger *ledger);

#endif
