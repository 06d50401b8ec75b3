#include "mpcd/service/database.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define APPLICATION_ID 0x53594d50 /* "SYMP" */
#define BUSY_TIMEOUT_MS 2000
#define MAX_COLUMNS 10

#define QUOTE(text) #text
#define NUMBER(macro) QUOTE(macro)
#define STAMP                                                                                      \
    "PRAGMA application_id = " NUMBER(APPLICATION_ID) "; PRAGMA user_version = " NUMBER(           \
        STORE_FORMAT_VERSION) ";"

/* docs/formats.md describes these tables. */
static const char SCHEMA[] =
    "BEGIN IMMEDIATE;"
    "CREATE TABLE owner (sealed BLOB NOT NULL);"
    "CREATE TABLE objects (id BLOB NOT NULL, run BLOB NOT NULL, token TEXT NOT NULL,"
    "  name TEXT NOT NULL, current INTEGER NOT NULL, state INTEGER NOT NULL,"
    "  since INTEGER NOT NULL, metadata BLOB NOT NULL, sealed BLOB NOT NULL,"
    "  label BLOB NOT NULL, alias BLOB NOT NULL, PRIMARY KEY (id, run));"
    "CREATE INDEX objects_by_name ON objects (name, token);"
    "CREATE INDEX objects_by_token ON objects (token, state, id);"
    "CREATE INDEX objects_by_label ON objects (label, token, state, id);"
    "CREATE INDEX objects_by_alias ON objects (alias, token, state, id);"
    "CREATE INDEX deleted_objects ON objects (id, since, current) WHERE state = 1;"
    "CREATE TABLE tally (objects INTEGER NOT NULL); INSERT INTO tally VALUES (0);"
    "CREATE TRIGGER counted AFTER INSERT ON objects WHEN new.state != 2"
    "  BEGIN UPDATE tally SET objects = objects + 1; END;"
    "CREATE TRIGGER uncounted AFTER DELETE ON objects WHEN old.state != 2"
    "  BEGIN UPDATE tally SET objects = objects - 1; END;"
    "CREATE TABLE changes (run BLOB PRIMARY KEY, object BLOB NOT NULL, state INTEGER NOT NULL,"
    "  open INTEGER NOT NULL);"
    "CREATE UNIQUE INDEX open_changes ON changes (object) WHERE open;"
    "CREATE TABLE tries (pin BLOB PRIMARY KEY, count INTEGER NOT NULL);"
    "CREATE TABLE alarms (time TEXT NOT NULL, cause TEXT NOT NULL);" STAMP "COMMIT;";

struct database {
    sqlite3 *handle;
    pthread_mutex_t lock; /* recursive, and held throughout a transaction of several calls */
    char path[PATH_MAX];
};

static symphony_status sqlite_failure(const struct database *database)
{
    return fail(SYMPHONY_E_SYSTEM, "the store %s failed: %s", database->path,
                sqlite3_errmsg(database->handle));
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
            columns[i].bytes = sqlite3_column_blob(statement, i);
            columns[i].length = (size_t)sqlite3_column_bytes(statement, i);
        }
        if (visit)
            TRY(visit(context, columns));
    }
    return result == SQLITE_DONE ? SYMPHONY_OK : sqlite_failure(database);
}

symphony_status database_run(struct database *database, const char *sql, const struct span *values,
                             row_visitor *visit, void *context)
{
    symphony_status status = SYMPHONY_OK;

    pthread_mutex_lock(&database->lock);
    while (*sql && status == SYMPHONY_OK) {
        sqlite3_stmt *statement = NULL;

        if (sqlite3_prepare_v2(database->handle, sql, -1, &statement, &sql) != SQLITE_OK)
            status = sqlite_failure(database);
        else
            status = run_statement(database, statement, values, visit, context);
        sqlite3_finalize(statement);
    }
    if (status != SYMPHONY_OK && !sqlite3_get_autocommit(database->handle))
        sqlite3_exec(database->handle, "ROLLBACK", NULL, NULL, NULL);
    pthread_mutex_unlock(&database->lock);
    return status;
}

symphony_status database_begin(struct database *database)
{
    pthread_mutex_lock(&database->lock);
    return database_run(database, "BEGIN IMMEDIATE", NULL, NULL, NULL);
}

symphony_status database_end(struct database *database, symphony_status status)
{
    if (status == SYMPHONY_OK)
        status = database_run(database, "COMMIT", NULL, NULL, NULL);
    if (!sqlite3_get_autocommit(database->handle))
        sqlite3_exec(database->handle, "ROLLBACK", NULL, NULL, NULL);
    pthread_mutex_unlock(&database->lock);
    return status;
}

symphony_status database_copy(struct database *database, struct buffer *image)
{
    sqlite3_int64 length = 0;
    uint8_t *bytes = sqlite3_serialize(database->handle, "main", &length, 0);

    if (!bytes)
        return sqlite_failure(database);
    put_bytes(image, bytes, (size_t)length);
    explicit_bzero(bytes, (size_t)length);
    sqlite3_free(bytes);
    return image->failed ? out_of_memory() : SYMPHONY_OK;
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

static symphony_status set_up(struct database *database)
{
    uint64_t tables = 0, application = 0, version = 0;

    TRY(database_number(database, "SELECT count(*) FROM sqlite_schema", NULL, &tables));
    if (tables == 0)
        TRY(database_run(database, SCHEMA, NULL, NULL, NULL));
    TRY(database_number(database, "PRAGMA application_id", NULL, &application));
    TRY(database_number(database, "PRAGMA user_version", NULL, &version));
    if (application != APPLICATION_ID)
        return fail(SYMPHONY_E_CONFIG, "%s is not a share store", database->path);
    if (version != STORE_FORMAT_VERSION)
        return fail(SYMPHONY_E_CONFIG,
                    "%s has format %" PRIu64 ", and this mpcd reads %d: upgrade it", database->path,
                    version, STORE_FORMAT_VERSION);
    return database_run(database,
                        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                        "PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;",
                        NULL, NULL, NULL);
}

symphony_status database_open(const char *path, struct database **database)
{
    /* SQLite gives its side files the permissions of this one. */
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return fail(SYMPHONY_E_CONFIG, "cannot open the store %s: %s", path, strerror(errno));
    close(fd);

    struct database *opened = calloc(1, sizeof *opened);
    if (!opened)
        return out_of_memory();
    opened->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    snprintf(opened->path, sizeof opened->path, "%s", path);

    bool ready = sqlite3_open_v2(path, &opened->handle, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK &&
                 sqlite3_busy_timeout(opened->handle, BUSY_TIMEOUT_MS) == SQLITE_OK;
    symphony_status status = ready ? set_up(opened) : sqlite_failure(opened);
    if (status == SYMPHONY_OK)
        *database = opened;
    else
        database_close(opened);
    return status;
}

void database_close(struct database *database)
{
    if (database)
        sqlite3_close(database->handle);
    free(database);
}

const char *database_path(const struct database *database)
{
    return database->path;
}
