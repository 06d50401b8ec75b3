/*
 * Callers that wait for a verdict. A verdict is read from the table, and only while that table is
 * acknowledged. So it does not matter how this host came by the table, and no new term can make a
 * verdict untrue, be it a success or a failure (rule 19).
 */
#ifndef MPCD_LEDGER_WAITS_H
#define MPCD_LEDGER_WAITS_H

#include "mpcd/ledger/ledger.h"

struct waits {
    struct wait *all[LEDGER_MAX_WAITS]; /* oldest first */
    size_t count;
    int64_t offer_at;
};

/* The table has changed. */
void waits_look_again(struct ledger *ledger);

/* Gives the verdicts that can be given. */
void waits_decide(struct ledger *ledger);

/* Offers the open entries to the sequencer, if that is due. */
void waits_offer(struct ledger *ledger);

void waits_free(struct waits *waits);

#endif
