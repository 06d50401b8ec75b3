#include "mpcd/store/database_care.h"

#include "mpcd/store/database_inside.h"

#define SCRUB_RETRY_MS 20
#define STEPS_BETWEEN_LOOKS 1000

static symphony_status read_finding(void *context, const struct span *columns)
{
    return span_equal(columns[0], span_of_text("ok")) ? SYMPHONY_OK
                                                      : database_found_damage(context);
}

symphony_status database_check(struct database *database)
{
    return database_run(database, "PRAGMA integrity_check(1)", NULL, read_finding, database);
}

static int is_in_the_way(void *context)
{
    return ((struct database *)context)->scrubbers > 0;
}

void database_inspect(struct database *database)
{
    struct database *reader = NULL;

    if (database_open_reader(database->path, &reader) != SYMPHONY_OK)
        return;
    sqlite3_progress_handler(reader->handle, STEPS_BETWEEN_LOOKS, is_in_the_way, database);

    /* A page that the disk cannot read is as bad as one that it reads wrongly. */
    if (database_check(reader) != SYMPHONY_OK &&
        (reader->damaged || reader->disk_error == SQLITE_IOERR_READ))
        database->damaged = true;
    database_close(reader);
}

bool database_is_damaged(const struct database *database)
{
    return database->damaged;
}

symphony_status database_replace(struct database *database, struct database *fresh)
{
    database_hold(database);

    sqlite3_backup *copy = sqlite3_backup_init(database->handle, "main", fresh->handle, "main");
    int result = copy ? sqlite3_backup_step(copy, -1) : sqlite3_errcode(database->handle);

    sqlite3_backup_finish(copy);
    if (result == SQLITE_DONE) {
        database->damaged = false;
        database_dropped(database);
    }
    database_release(database);
    return result == SQLITE_DONE ? SYMPHONY_OK
                                 : fail(SYMPHONY_E_SYSTEM, "cannot write the store %s: %s",
                                        database->path, sqlite3_errstr(result));
}

symphony_status database_condition(const struct database *database)
{
    int disk_error = database->disk_error;

    if (disk_error != 0)
        return fail(SYMPHONY_E_UNAVAILABLE,
                    "it cannot write its store %s (%s); its operator must make room, or mend the "
                    "disk",
                    database->path, sqlite3_errstr(disk_error));
    if (database->damaged)
        return fail(SYMPHONY_E_UNAVAILABLE,
                    "its store %s is damaged; if that lasts, see 'Damaged store' in the operator's "
                    "guide",
                    database->path);
    return SYMPHONY_OK;
}

bool database_disk_fails(const struct database *database)
{
    return database->disk_error != 0;
}

symphony_status database_try_disk(struct database *database)
{
    /* SQLite leaves out a write that changes no byte. */
    TRY(database_run(database,
                     "BEGIN IMMEDIATE; UPDATE catalog_size SET objects = objects + 1;"
                     "UPDATE catalog_size SET objects = objects - 1; COMMIT",
                     NULL, NULL, NULL));
    database->disk_error = 0;
    return SYMPHONY_OK;
}

void database_dropped(struct database *database)
{
    database->scrubbed = false;
}

/* It does not wait for a reader, since every lookup would wait with it. */
static symphony_status empty_log(struct database *database)
{
    uint64_t prevented = 0;

    database_hold(database);
    sqlite3_busy_timeout(database->handle, 0);

    symphony_status status =
        database_number(database, "PRAGMA wal_checkpoint(TRUNCATE)", NULL, &prevented);
    sqlite3_busy_timeout(database->handle, BUSY_TIMEOUT_MS);
    database->scrubbed = status == SYMPHONY_OK && !prevented;
    database_release(database);
    return status;
}

symphony_status database_scrub(struct database *database, int patience_ms)
{
    int64_t deadline = clock_ms() + patience_ms;
    symphony_status status = SYMPHONY_OK;

    database->scrubbers += patience_ms > 0;
    while (!database->scrubbed && (status = empty_log(database)) == SYMPHONY_OK &&
           !database->scrubbed && clock_ms() < deadline)
        sleep_ms(SCRUB_RETRY_MS);
    database->scrubbers -= patience_ms > 0;
    TRY(status);
    return database->scrubbed ? SYMPHONY_OK
                              : fail(SYMPHONY_E_SYSTEM, "another process is reading its store");
}

bool database_is_scrubbed(const struct database *database)
{
    return database->scrubbed;
}

symphony_status database_compact(struct database *database)
{
    symphony_status status =
        database_run(database, "PRAGMA auto_vacuum = FULL; VACUUM", NULL, NULL, NULL);

    database_dropped(database);
    return status;
}

symphony_status database_shrink(struct database *database)
{
    uint64_t pages = 0, free_pages = 0;

    TRY(database_number(database, "PRAGMA page_count", NULL, &pages));
    TRY(database_number(database, "PRAGMA freelist_count", NULL, &free_pages));
    return free_pages > pages / 4 ? database_compact(database) : SYMPHONY_OK;
}
