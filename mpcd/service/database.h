/* The SQLite file under the share store and the alarms: its schema, and one way to run SQL. */
#ifndef MPCD_SERVICE_DATABASE_H
#define MPCD_SERVICE_DATABASE_H

#include "proto/text.h"

#define STORE_FORMAT_VERSION 1

struct database;

/* Creates the file, for its owner alone, if there is none. */
symphony_status database_open(const char *path, struct database **database);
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

/* Appends the contents of a file that holds all that is committed. */
symphony_status database_copy(struct database *database, struct buffer *image);

#endif
