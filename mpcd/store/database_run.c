/* Running SQL. */
#include <string.h>

#include "mpcd/store/database.h"
#include "mpcd/store/database_inside.h"

symphony_status database_found_damage(struct database *database)
{
    (database->writer ? database->writer : database)->damaged = true;
    return fail(SYMPHONY_E_SYSTEM, "the store %s is damaged", database->path);
}

symphony_status sqlite_failure(struct database *database)
{
    int code = sqlite3_errcode(database->handle);

    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
        return database_found_damage(database);
    if (code == SQLITE_FULL || code == SQLITE_IOERR)
        database->disk_error = sqlite3_extended_errcode(database->handle);
    return fail(SYMPHONY_E_SYSTEM, "the store %s failed: %s", database->path,
                sqlite3_errmsg(database->handle));
}

void database_hold(struct database *database)
{
    pthread_mutex_lock(&database->lock);
}

void database_release(struct database *database)
{
    pthread_mutex_unlock(&database->lock);
}

static symphony_status run_statement(struct database *database, sqlite3_stmt *statement,
                                     const struct span *values, row_visitor *visit, void *context)
{
    int result = SQLITE_OK;

    for (int i = 0; values && i < sqlite3_bind_parameter_count(statement); i++)
        if (sqlite3_bind_blob64(statement, i + 1, values[i].bytes, values[i].length,
                                SQLITE_STATIC) != SQLITE_OK)
            return sqlite_failure(database);

    while ((result = sqlite3_step(statement)) == SQLITE_ROW) {
        struct span columns[MAX_COLUMNS] = {0};

        for (int i = 0; i < sqlite3_column_count(statement) && i < MAX_COLUMNS; i++) {
            const uint8_t *bytes = sqlite3_column_blob(statement, i);

            /* SQLite gives NULL for an empty value, and would bind that as no value. */
            columns[i].bytes = bytes ? bytes : (const uint8_t *)"";
            columns[i].length = (size_t)sqlite3_column_bytes(statement, i);
        }
        if (visit)
            TRY(visit(context, columns));
    }
    return result == SQLITE_DONE ? SYMPHONY_OK : sqlite_failure(database);
}

/* Takes the first statement of `*sql` out of those that are kept, and moves `*sql` past it. */
static sqlite3_stmt *take_prepared(struct database *database, const char **sql)
{
    for (size_t i = 0; i < KEPT_STATEMENTS; i++) {
        sqlite3_stmt *statement = database->prepared[i];
        if (!statement)
            continue;

        const char *text = sqlite3_sql(statement);
        size_t length = strlen(text);
        if (strncmp(text, *sql, length) == 0 && (text[length - 1] == ';' || !(*sql)[length])) {
            database->prepared[i] = NULL;
            *sql += length;
            return statement;
        }
    }
    return NULL;
}

/* Only statements with values are run often. Some of the others act when they are parsed. */
static void keep_prepared(struct database *database, sqlite3_stmt *statement)
{
    size_t place = 0;

    if (sqlite3_bind_parameter_count(statement) == 0) {
        sqlite3_finalize(statement);
        return;
    }
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    while (place < KEPT_STATEMENTS && database->prepared[place])
        place++;
    if (place == KEPT_STATEMENTS)
        place = database->next_to_go++ % KEPT_STATEMENTS;
    sqlite3_finalize(database->prepared[place]);
    database->prepared[place] = statement;
}

symphony_status database_run(struct database *database, const char *sql, const struct span *values,
                             row_visitor *visit, void *context)
{
    symphony_status status = SYMPHONY_OK;

    database_hold(database);
    while (*sql && status == SYMPHONY_OK) {
        sqlite3_stmt *statement = take_prepared(database, &sql);

        if (!statement &&
            sqlite3_prepare_v2(database->handle, sql, -1, &statement, &sql) != SQLITE_OK)
            status = sqlite_failure(database);
        else
            status = run_statement(database, statement, values, visit, context);
        keep_prepared(database, statement);
    }
    if (status != SYMPHONY_OK && !sqlite3_get_autocommit(database->handle))
        sqlite3_exec(database->handle, "ROLLBACK", NULL, NULL, NULL);
    database_release(database);
    return status;
}

symphony_status database_begin(struct database *database)
{
    database_hold(database);
    return database_run(database, "BEGIN IMMEDIATE", NULL, NULL, NULL);
}

symphony_status database_end(struct database *database, symphony_status status)
{
    if (status == SYMPHONY_OK)
        status = database_run(database, "COMMIT", NULL, NULL, NULL);
    if (!sqlite3_get_autocommit(database->handle))
        sqlite3_exec(database->handle, "ROLLBACK", NULL, NULL, NULL);
    database_release(database);
    return status;
}

uint64_t column_number(struct span column)
{
    uint64_t number = 0;

    for (size_t i = 0; i < column.length; i++)
        number = 10 * number + (uint64_t)(column.bytes[i] - '0');
    return number;
}

static symphony_status read_number(void *context, const struct span *columns)
{
    *(uint64_t *)context = column_number(columns[0]);
    return SYMPHONY_OK;
}

symphony_status database_number(struct database *database, const char *sql,
                                const struct span *values, uint64_t *number)
{
    *number = 0;
    return database_run(database, sql, values, read_number, number);
}

const char *database_path(const struct database *database)
{
    return database->path;
}
