/* Moving to another table. Blocks and fetched parts both end here. */
#ifndef MPCD_LEDGER_TABLE_H
#define MPCD_LEDGER_TABLE_H

#include "mpcd/ledger/checkpoint.h"
#include "mpcd/ledger/head.h"
#include "mpcd/ledger/ledger.h"

/* A part_writer, whose context is the ledger. */
void table_write_part(void *context, const struct part *part, struct span bytes);

/* Ends the transaction that has written a table's parts. It may be the present table, repaired. */
symphony_status table_commit(struct ledger *ledger, symphony_status status,
                             const struct signed_table *table, const struct head *head);

#endif
