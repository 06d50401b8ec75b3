/* What a store must pass, on its way into a backup and out of one.
 * Damage gives SYMPHONY_E_VERDICT. */
#ifndef MPCD_MPCCTL_BACKUP_CHECK_H
#define MPCD_MPCCTL_BACKUP_CHECK_H

#include "mpcd/store/tables.h"

struct row_check {
    const struct row_key *key;
    table_visitor *visit; /* for each row that has passed; may be NULL */
    void *context;
    bool has_owner;
};

/* A visitor whose context is a row_check. After the last row comes check_complete(). */
table_visitor check_row;
symphony_status check_complete(const struct row_check *check);

/* All of a database: its format, its pages and its rows. */
symphony_status check_store(struct database *store, struct row_check check);

#endif
