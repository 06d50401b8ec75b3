/* How the store seals what it holds, so that nothing can be moved to another store or host. */
#ifndef MPCD_STORE_ROW_KEY_H
#define MPCD_STORE_ROW_KEY_H

#include "mpcd/ledger/disk.h"
#include "proto/identity.h"

struct row_key {
    uint8_t key[SECRET_BYTES];
    unsigned host;
};

/* As in a store of version 1, and in the table `owner` of any. Each appends to its buffer.
 * `metadata` is authenticated, and not encrypted. */
void seal_row(struct buffer *sealed, const struct row_key *key, struct span metadata,
              struct span plain);
bool unseal_row(struct buffer *plain, const struct row_key *key, struct span metadata,
                struct span sealed);

/* Likewise for a value on a shelf, which opens only in its own place. */
void seal_value(struct buffer *sealed, const struct row_key *key, enum ledger_shelf shelf,
                struct span place, struct span plain);
bool unseal_value(struct buffer *plain, const struct row_key *key, enum ledger_shelf shelf,
                  struct span place, struct span sealed);

#endif
