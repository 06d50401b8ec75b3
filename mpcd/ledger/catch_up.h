/* Deciding whom to catch up with, and how: by blocks if they are few, and else by a fetch. */
#ifndef MPCD_LEDGER_CATCH_UP_H
#define MPCD_LEDGER_CATCH_UP_H

#include "mpcd/ledger/ledger.h"

struct catch_up {
    unsigned block_source, table_source; /* the last that were tried: each peer gets its turn */
    unsigned asks;                       /* for the next block, of peers that have applied it */
    int64_t ask_at;
};

/* The peers that show a table to which this host should move, with all its signatures. */
unsigned catch_up_leaders(struct ledger *ledger);

/* True while a newer table may be on its way. A cheater cannot keep it true. */
bool catch_up_is_busy(const struct ledger *ledger);

void catch_up_restart(struct ledger *ledger);
void catch_up_advance(struct ledger *ledger);

#endif
