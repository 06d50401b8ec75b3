#include "mpcd/store/store_write.h"

#include <string.h>

#include "mpcd/store/database_care.h"

/* Well within the time that a peer waits for our next round. */
#define READER_PATIENCE_MS 2000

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

/* The change is made whatever becomes of this. If it fails, the caretaker tries again. */
static void scrub_dropped(struct store *store)
{
    database_dropped(store->database);
    database_scrub(store->database, 0);
}

symphony_status store_close_change(struct store *store, const uint8_t change[ID_BYTES])
{
    uint64_t dropped = 0;

    /* The row of a committed change stays as long as its version, because a peer may yet ask about
     * it. A peer that has committed the next version has closed the change before. */
    TRY(database_number(store->database,
                        "BEGIN IMMEDIATE;"
                        "DELETE FROM changes WHERE NOT open AND run IN (SELECT run FROM objects"
                        "  WHERE NOT current AND id = " OBJECT_OF_CHANGE ");"
                        "DELETE FROM objects WHERE NOT current AND id = " OBJECT_OF_CHANGE ";"
                        "SELECT changes();"
                        "UPDATE changes SET open = false WHERE run = ?1;"
                        "DELETE FROM changes WHERE run = ?1 AND state = 0;"
                        "COMMIT;",
                        VALUES(id_span(change)), &dropped));
    if (dropped > 0)
        scrub_dropped(store);
    return SYMPHONY_OK;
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
    if (status == SYMPHONY_OK)
        scrub_dropped(store);
    return status;
}

symphony_status store_drop_damaged(struct store *store)
{
    uint64_t dropped = 0;

    TRY(database_number(store->database, "DELETE " SET_ASIDE "; SELECT changes()", NULL, &dropped));
    if (dropped > 0)
        scrub_dropped(store);
    return SYMPHONY_OK;
}

symphony_status store_scrub(struct store *store)
{
    return database_scrub(store->database, READER_PATIENCE_MS);
}

/* Changes whose version a later one has replaced. A repair leaves them, as did version 0.1.0. */
#define SUPERSEDED                                                                                 \
    "FROM changes WHERE NOT open AND EXISTS (SELECT * FROM objects WHERE id = object AND current)" \
    " AND NOT EXISTS (SELECT * FROM objects WHERE id = object AND objects.run = changes.run)"

symphony_status store_forget_superseded(struct store *store)
{
    return database_run(store->database, "DELETE " SUPERSEDED, NULL, NULL, NULL);
}

symphony_status store_compact(struct store *store)
{
    uint64_t old = 0;

    TRY(database_number(store->database, "SELECT count(*) FROM objects WHERE NOT current", NULL,
                        &old));
    if (old > 0)
        return fail(SYMPHONY_E_SYSTEM,
                    "its store keeps an old version until all three stores agree; try again then");
    TRY(database_compact(store->database));
    if (store_scrub(store) != SYMPHONY_OK)
        return fail(SYMPHONY_E_SYSTEM, "the old shares are still in its files: %s; try again",
                    failure_text());
    return SYMPHONY_OK;
}
