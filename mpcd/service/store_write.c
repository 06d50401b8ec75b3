#include "mpcd/service/store_write.h"

#include <string.h>

#define OBJECT_OF_CHANGE "(SELECT object FROM changes WHERE run = ?1)"

/* For the values of write_record(). A deleted object stays deleted since the same time. */
#define INSERT_OBJECT(current)                                                                     \
    "INSERT INTO objects SELECT ?1, ?2, CAST(?3 AS TEXT), CAST(?4 AS TEXT), " current ","          \
    " CAST(?5 AS INTEGER), coalesce((SELECT since FROM objects WHERE id = ?1 AND current"          \
    " AND state = CAST(?5 AS INTEGER)), unixepoch()), ?6, ?7, ?8, ?9"

static symphony_status write_record(struct store *store, const char *sql,
                                    const struct record *record)
{
    const struct object *object = &record->object;
    struct buffer metadata = {0}, sealed = {0};

    seal_record(&metadata, &sealed, &store->key, record);
    symphony_status status =
        sealed.failed
            ? out_of_memory()
            : database_run(store->database, sql,
                           VALUES(id_span(object->id), id_span(object->run),
                                  span_of_text(object->token), span_of_text(object->name),
                                  NUMBER_VALUE(object->state), buffer_span(&metadata),
                                  buffer_span(&sealed), object_term(object, SYMPHONY_TERM_LABEL),
                                  object_term(object, SYMPHONY_TERM_ALIAS)),
                           NULL, NULL);
    buffer_free(&metadata);
    buffer_free(&sealed);
    return status;
}

symphony_status store_prepare(struct store *store, const struct record *record)
{
    static const char prepare[] =
        "BEGIN IMMEDIATE; INSERT INTO changes VALUES (?2, ?1, 1, true);" INSERT_OBJECT(
            "false") "; COMMIT;";

    return write_record(store, prepare, record);
}

static symphony_status forget_object(void *context, const struct span *columns)
{
    if (columns->length == ID_BYTES)
        cache_forget(context, columns->bytes);
    return SYMPHONY_OK;
}

#define DECIDE(winner, state)                                                                      \
    "BEGIN IMMEDIATE;"                                                                             \
    "UPDATE objects SET current = (" winner ") WHERE id = " OBJECT_OF_CHANGE ";"                   \
    "UPDATE changes SET state = " state " WHERE run = ?1;"                                         \
    "COMMIT;"                                                                                      \
    "SELECT id FROM objects WHERE NOT current AND id = " OBJECT_OF_CHANGE

symphony_status store_decide(struct store *store, const uint8_t change[ID_BYTES],
                             enum change_state decision)
{
    static const char commit[] = DECIDE("run = ?1", "2");
    static const char renounce[] = DECIDE("run != ?1", "0");

    return database_run(store->database, decision == CHANGE_COMMITTED ? commit : renounce,
                        VALUES(id_span(change)), forget_object, store->cache);
}

/* Until this, the write-ahead log still has what was deleted.
 * Says whether a reader prevented it. */
static symphony_status empty_log(struct store *store, uint64_t *prevented)
{
    return database_number(store->database, "PRAGMA wal_checkpoint(TRUNCATE)", NULL, prevented);
}

symphony_status store_close_change(struct store *store, const uint8_t change[ID_BYTES])
{
    uint64_t dropped = 0;

    /* The row of a committed change stays for good, because a peer may yet ask about it. */
    TRY(database_number(store->database,
                        "BEGIN IMMEDIATE;"
                        "DELETE FROM objects WHERE NOT current AND id = " OBJECT_OF_CHANGE ";"
                        "SELECT changes();"
                        "UPDATE changes SET open = false WHERE run = ?1;"
                        "DELETE FROM changes WHERE run = ?1 AND state = 0;"
                        "COMMIT;",
                        VALUES(id_span(change)), &dropped));
    return dropped == 0 ? SYMPHONY_OK : empty_log(store, &(uint64_t){0});
}

symphony_status store_change_state(struct store *store, const uint8_t change[ID_BYTES],
                                   enum change_state *state)
{
    uint64_t number = 0;

    TRY(database_number(store->database, "SELECT state FROM changes WHERE run = ?1",
                        VALUES(id_span(change)), &number));
    *state = (enum change_state)number;
    return SYMPHONY_OK;
}

static symphony_status note_change(void *context, const struct span *columns)
{
    struct open_changes *changes = context;

    if (columns->length == ID_BYTES && changes->count < MAX_OPEN_CHANGES)
        memcpy(changes->ids[changes->count++], columns->bytes, ID_BYTES);
    return SYMPHONY_OK;
}

symphony_status store_open_changes(struct store *store, struct open_changes *changes)
{
    *changes = (struct open_changes){0};
    return database_run(
        store->database,
        "SELECT run FROM changes INDEXED BY open_changes WHERE open ORDER BY rowid DESC", NULL,
        note_change, changes);
}

symphony_status store_install(struct store *store, const struct record *records, size_t count)
{
    static const char install[] = "DELETE FROM objects WHERE id = ?1;" INSERT_OBJECT(
        "true") ";"
                "UPDATE changes SET open = false WHERE open AND object = ?1 AND state = 2;"
                "DELETE FROM changes WHERE open AND object = ?1;"
                "INSERT OR REPLACE INTO changes VALUES (?2, ?1, 2, false)";
    symphony_status status = database_begin(store->database);

    for (size_t i = 0; i < count && status == SYMPHONY_OK; i++)
        status = write_record(store, install, &records[i]);
    status = database_end(store->database, status);
    for (size_t i = 0; i < count; i++)
        cache_forget(store->cache, records[i].object.id);
    return status == SYMPHONY_OK ? empty_log(store, &(uint64_t){0}) : status;
}

symphony_status store_drop_damaged(struct store *store)
{
    return database_run(store->database,
                        "DELETE FROM objects WHERE NOT current AND id NOT IN (SELECT object FROM "
                        "changes WHERE open)",
                        NULL, NULL, NULL);
}

symphony_status store_compact(struct store *store)
{
    uint64_t old = 0, prevented = 0;

    TRY(database_number(store->database, "SELECT count(*) FROM objects WHERE NOT current", NULL,
                        &old));
    if (old > 0)
        return fail(SYMPHONY_E_SYSTEM,
                    "its store keeps an old version until all three stores agree; try again then");
    TRY(database_run(store->database, "VACUUM", NULL, NULL, NULL));
    TRY(empty_log(store, &prevented));
    return prevented ? fail(SYMPHONY_E_SYSTEM, "another process is reading its store; try again")
                     : SYMPHONY_OK;
}
