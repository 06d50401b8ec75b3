/* The table's side towards etcd: the ledger's errands, and what this host needs to run them. */
#ifndef MPCD_TABLE_ERRANDS_H
#define MPCD_TABLE_ERRANDS_H

#include "mpcd/table/table.h"

/* As ledger_take_errand(), but it waits for one. For one thread. */
void table_await_errand(struct table *table, struct ledger_errand *errand);
void table_end_errand(struct table *table, struct ledger_errand *errand,
                      const struct ledger_answer *answer);

/* An *access* is how this host reaches the etcd at some place. Here it is only secret bytes. To
 * store one removes all others but the present term's. SYMPHONY_E_NO_KEY if there is none. */
symphony_status table_put_access(struct table *table, const uint8_t place[DIGEST_BYTES],
                                 struct span access);
symphony_status table_get_access(struct table *table, const uint8_t place[DIGEST_BYTES],
                                 struct buffer *access);

/* Counts those that were stored since the table was opened. */
uint64_t table_access_changes(struct table *table);

#endif
