/* Table files, as `mpcctl table` and `mpcctl restore` use them. */
#ifndef MPCD_MPCCTL_TABLE_H
#define MPCD_MPCCTL_TABLE_H

#include "mpcd/ledger/table_file.h"
#include "mpcd/store/census.h"
#include "report/report.h"

struct table_facts {
    struct table_summary summary;
    struct census census;
};

/* Moves a store that backup_fill_store() has made on to the table in the file at `path`. */
symphony_status table_take(const char *path, struct database *store, const struct row_key *key,
                           const struct identity *backup_key, struct table_facts *facts);

/* As text, it is one line. */
void table_describe(struct report *report, const struct table_facts *facts);

#endif
