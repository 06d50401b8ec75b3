/*
 * Starts are kept for good, by their digests. Each names the one before it, so a host that has
 * skipped some can fetch them from anybody.
 */
#ifndef MPCD_LEDGER_HISTORY_H
#define MPCD_LEDGER_HISTORY_H

#include "mpcd/ledger/ledger.h"
#include "mpcd/ledger/pledges.h"

/* False if the disk does not have it whole. Storing is done in a transaction. */
bool history_load(const struct ledger_disk *disk, const uint8_t digest[DIGEST_BYTES],
                  struct start *start);
symphony_status history_store(const struct ledger_disk *disk, const struct start *start);

/* In a transaction: stores a complete start, and notes in `pledges` which is missing next. */
symphony_status history_add(struct ledger *ledger, const struct start *start,
                            struct pledges *pledges);

/* True if any start that this host has names this identity. */
bool history_has_identity(const struct ledger *ledger, const uint8_t identity[PUBLIC_KEY_BYTES]);

void history_ask(struct ledger *ledger);
void history_serve(struct ledger *ledger, unsigned host, struct reader *message);
void history_receive(struct ledger *ledger, unsigned host, struct reader *message);

#endif
