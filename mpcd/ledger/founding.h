/*
 * How a chain begins, and how a host comes to one that it is not on. A chain is *founded* by all
 * its members, with an empty table or a migrated one. It is *refounded*, under a new cluster id, by
 * two or more survivors.
 */
#ifndef MPCD_LEDGER_FOUNDING_H
#define MPCD_LEDGER_FOUNDING_H

#include "mpcd/ledger/checkpoint.h"
#include "mpcd/ledger/head.h"
#include "mpcd/ledger/ledger.h"

/* The peers that have been heard, and want the same new chain as this host. */
unsigned founding_agreeing_peers(const struct ledger *ledger);

/* Signs a founding or a refounding, if the time for one has come. */
void founding_advance(struct ledger *ledger);

/* True if this host should move to a table under another cluster id than its own, provided that the
 * signatures which it has are right. */
bool founding_accepts(const struct ledger *ledger, const struct signed_table *shown);

/* True if a start has the members that this host's operator has named, and two of them show it. */
bool founding_is_vouched_for(const struct ledger *ledger, const struct start *start);

/* The table's members that are on the roster, with this host. */
unsigned refounding_survivors(const struct ledger *ledger);

/* False if this host's operator has confirmed another table than it has now. */
bool refounding_has_its_table(const struct ledger *ledger);

/* False if a survivor must refuse the other's table, since the two do not hold its seeds. */
bool refounding_allows(struct ledger *ledger, const struct signed_table *table,
                       const struct head *head);

#endif
