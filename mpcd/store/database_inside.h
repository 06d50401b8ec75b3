/* The inside of a database: what database.c, database_run.c and database_care.c share. */
#ifndef MPCD_STORE_DATABASE_INSIDE_H
#define MPCD_STORE_DATABASE_INSIDE_H

#include <pthread.h>
#include <sqlite3.h>
#include <stdatomic.h>

#include "proto/text.h"

/* How long a write waits for another process's. */
#define BUSY_TIMEOUT_MS 2000

#define KEPT_STATEMENTS 32

struct database {
    sqlite3 *handle;
    pthread_mutex_t lock; /* recursive, and held throughout a transaction of several calls */
    char path[PATH_MAX];
    struct database *writer; /* of a reader that was opened beside one */

    /* Statements that are kept for their next use, since parsing takes longer than running. */
    sqlite3_stmt *prepared[KEPT_STATEMENTS];
    size_t next_to_go;

    atomic_bool damaged;   /* SQLite has met a page that makes no sense */
    atomic_int disk_error; /* SQLite's code for the last failure of the disk, or 0 */
    atomic_bool scrubbed;  /* nothing has been dropped since the log was emptied */
    atomic_int scrubbers;  /* threads that wait for the readers to let go */
};

/* Describes the handle's latest error, and remembers what it says about the file. */
symphony_status sqlite_failure(struct database *database);

#endif
