/* The SQLite file under the store, the alarms and the PIN tries: its schema, and one way to run
 * SQL. */
#ifndef MPCD_STORE_DATABASE_H
#define MPCD_STORE_DATABASE_H

#include "proto/text.h"

#define STORE_FORMAT_VERSION 2
#define RELEASED_STORE_FORMAT 1
#define MAX_COLUMNS 11

struct database;

/* Creates the file, for its owner alone, if there is none. A store of version 1 gets the new
 * tables beside its old ones. */
symphony_status database_open(const char *path, struct database **database);

/* These two read nothing yet. A reader takes no lock that a writer waits for. An image is the
 * contents of a file: it must outlast the database, and is marked as having no write-ahead log. */
symphony_status database_open_reader(const char *path, struct database **database);
symphony_status database_open_image(const char *name, uint8_t *image, size_t length,
                                    struct database **database);

/* Takes either version, and leaves it as it is. */
symphony_status database_check_format(struct database *database);
symphony_status database_format(struct database *database, uint64_t *version);
symphony_status database_has_table(struct database *database, const char *name, bool *has);

/* A reader for the file that `writer` has open. What it learns of damage counts for both. */
symphony_status database_open_beside(struct database *writer, struct database **database);

/* Makes an empty store, in an empty file or in memory. It has no journal, so that its file needs no
 * name, and it is worthless after any failure. */
#define IN_MEMORY ":memory:"
#define IN_TEMPORARY_FILE ""
symphony_status database_open_scratch(const char *path, struct database **database);

/* Adds the tables that only version 1 has, unless they are there. */
symphony_status database_add_released_tables(struct database *database);

void database_close(struct database *database);
const char *database_path(const struct database *database);

/* The columns are valid during the call. A number comes as its decimal digits. */
typedef symphony_status row_visitor(void *context, const struct span *columns);

uint64_t column_number(struct span column);

/* Values for ?1, ?2 and so on. They are bound as blobs. */
#define VALUES(...) ((const struct span[]){__VA_ARGS__})

/* Its digits last only to the end of the expression, so it belongs inside the call. */
#define NUMBER_VALUE(number) span_of_text(decimal(number).digits)

/* Runs one or more statements with no other thread's in between, and rolls back on failure. What
 * is committed is on the disk when it returns. `values` and `visit` may be NULL. */
symphony_status database_run(struct database *database, const char *sql, const struct span *values,
                             row_visitor *visit, void *context);

/* Runs statements that yield a number, and stores the last one, or 0 if there is no row. */
symphony_status database_number(struct database *database, const char *sql,
                                const struct span *values, uint64_t *number);

/* The calls between these two are one transaction, which is committed if `status` is success. The
 * second must follow even if the first fails, and returns the outcome. */
symphony_status database_begin(struct database *database);
symphony_status database_end(struct database *database, symphony_status status);

/* Notes that the pages are damaged, and returns that as a failure. */
symphony_status database_found_damage(struct database *database);

/* Between these two, no other thread uses the database. */
void database_hold(struct database *database);
void database_release(struct database *database);

#endif
