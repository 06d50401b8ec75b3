/* The ledger's disk, in a store's database. It keeps the catalog and the cache in step. */
#ifndef MPCD_STORE_SHELVES_H
#define MPCD_STORE_SHELVES_H

#include "mpcd/store/store.h"

#define MAX_TOUCHED_OBJECTS 32

/* For one thread at a time. The owner sets the first three, and zeroes the rest. */
struct shelves {
    struct database *database;
    const struct row_key *key;
    struct cache *cache; /* may be NULL */

    uint64_t rows_written; /* put or removed, on the two shelves of rows */
    struct transaction {
        symphony_status status;
        char failure[FAILURE_TEXT_BYTES];
        size_t rows;
        bool seeds_changed, objects_removed;
        size_t touched_count; /* may be more than are listed */
        uint8_t touched[MAX_TOUCHED_OBJECTS][ID_BYTES];
    } transaction;
};

struct ledger_disk shelves_disk(struct shelves *shelves);

#endif
