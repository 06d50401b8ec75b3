/* The store as rows, apart from SQLite's pages and indexes: what a backup holds, and what a store
 * is rebuilt from. A store of version 1 can be read too. */
#ifndef MPCD_STORE_TABLES_H
#define MPCD_STORE_TABLES_H

#include "mpcd/store/store.h"

/* The types of a backup's entries, which docs/formats.md lists. */
enum table_type {
    TABLE_OWNER = 2,
    TABLE_RELEASED_OBJECTS = 3,
    TABLE_RELEASED_CHANGES = 4,
    TABLE_RELEASED_TRIES = 5,
    TABLE_RELEASED_ALARMS = 6,
    TABLE_SHELVES = 8,
    TABLE_SEEDS = 9,
    TABLE_PIN_TRIES = 10,
    TABLE_ALARMS = 11,
};

/* The first columns of TABLE_RELEASED_OBJECTS. `current` and `since` follow. */
#define SEALED_COLUMNS "id, run, token, name, state, metadata, sealed, label, alias"

struct store_table {
    uint8_t type, version; /* of its entries in a backup */
    const char *name;
    size_t columns;
    const char *select, *insert;

    /* Whether a row is as this host wrote it. NULL if its rows are not sealed, and for
     * TABLE_RELEASED_OBJECTS, which only mpcd/migrate/ can read. */
    bool (*is_sound)(const struct row_key *key, const struct span *columns);
};

/* NULL if there is none. */
const struct store_table *table_of_type(unsigned type);

typedef symphony_status table_visitor(void *context, const struct store_table *table,
                                      const struct span *columns);

/*
 * Visits every row, one at a time, and reads no index. It leaves out SHELF_STAGED, and the catalog,
 * which follows from the shelves. For a store in use, take a database_open_reader() and run "BEGIN"
 * first: then this and store_census() see one instant.
 */
symphony_status tables_visit(struct database *database, table_visitor *visit, void *context);

/*
 * The way back, into a database_open_scratch(): a visitor that adds the row to the database
 * `context`, unless that has one with the same key. A row of a released table brings those tables
 * with it. After the last row comes tables_complete(), which makes the catalog.
 */
table_visitor tables_insert;
symphony_status tables_complete(struct database *database, const struct row_key *key);

/* Makes all pages and indexes anew from the rows. It changes nothing unless all can be read. */
symphony_status tables_rebuild(struct database *database, const struct row_key *key);

#endif
