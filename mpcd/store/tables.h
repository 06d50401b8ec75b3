/* The store as rows, apart from SQLite's pages and indexes: what a backup holds, and what a store
 * is rebuilt from. */
#ifndef MPCD_STORE_TABLES_H
#define MPCD_STORE_TABLES_H

#include "mpcd/store/store.h"

struct table {
    uint8_t type, version; /* of its entries in a backup, which docs/formats.md lists */
    size_t columns;
    const char *select, *insert;

    /* Whether a row is as this host wrote it. NULL if its rows are not sealed. */
    bool (*is_sound)(const struct row_key *key, const struct span *columns);
};

/* NULL if there is none. */
const struct table *table_of_type(unsigned type);

typedef symphony_status table_visitor(void *context, const struct table *table,
                                      const struct span *columns);

/* Visits every row, and reads no index. */
symphony_status tables_visit(struct database *database, table_visitor *visit, void *context);

/* A visitor that adds the row to the database `context`, unless that has one with the same key. */
table_visitor tables_insert;

/* Makes all pages and indexes anew from the rows. It changes nothing unless all can be read. */
symphony_status tables_rebuild(struct database *database);

#endif
