/* Looking after the store's files: their soundness, their size, and what lingers in them. */
#ifndef MPCD_STORE_DATABASE_CARE_H
#define MPCD_STORE_DATABASE_CARE_H

#include "mpcd/store/database.h"

/* Reads every page, and holds each index against its table. The contents of rows are not judged. */
symphony_status database_check(struct database *database);

/* Likewise for a database in use: from the disk and not the cache, and holding nobody up. It gives
 * way to a database_scrub() that waits. What it finds shows in database_is_damaged(). */
void database_inspect(struct database *database);

bool database_is_damaged(const struct database *database);

/* Replaces every page by those of `fresh`, in one transaction. */
symphony_status database_replace(struct database *database, struct database *fresh);

/* Says what is wrong with the files or their disk, if anything is, and the remedy. */
symphony_status database_condition(const struct database *database);

/* Whether the disk has failed a statement, and database_try_disk() has not succeeded since. */
bool database_disk_fails(const struct database *database);
symphony_status database_try_disk(struct database *database);

/*
 * Deleted rows stay in the files until the write-ahead log is emptied, which any process that reads
 * the database prevents. So whoever deletes a secret calls database_dropped(). database_scrub()
 * waits up to `patience_ms` for the readers, and succeeds only if no such row lingers.
 */
void database_dropped(struct database *database);
symphony_status database_scrub(struct database *database, int patience_ms);
bool database_is_scrubbed(const struct database *database);

/* Writes the files anew, with no free space. From then on they shrink as rows go. */
symphony_status database_compact(struct database *database);

/* Does that if a quarter of the pages are free, as they can be in a store of version 0.1.0. */
symphony_status database_shrink(struct database *database);

#endif
