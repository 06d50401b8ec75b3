/*
 * How a chain begins, and how a host comes to one that it is not on. A chain is *founded* by all
 * its members, with an empty table or a migrated one. It is *refounded*, under a new cluster id, by
 * the two survivors of three.
 */
#ifndef MPCD_LEDGER_FOUNDING_H
#define MPCD_LEDGER_FOUNDING_H

#include "mpcd/ledger/head.h"
#include "mpcd/ledger/ledger.h"
#include "mpcd/ledger/statements.h"

/* The peers that have been heard, and are configured with the same identities as this host. */
unsigned founding_agreeing_peers(const struct ledger *ledger);

/* Signs a founding or a refounding, if the time for one has come. */
void founding_advance(struct ledger *ledger);

/* True if this host should move to a table under another cluster id than its own, provided that the
 * signatures which it has are right. */
bool founding_accepts(const struct ledger *ledger, const struct signed_table *shown);

/* False if a survivor must refuse the other's table, since the two do not hold its seeds. */
bool refounding_allows(struct ledger *ledger, const struct signed_table *table,
                       const struct head *head);

#endif
