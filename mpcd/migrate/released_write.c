#include "mpcd/migrate/released_write.h"

#include <string.h>

#include "mpcd/store/database_care.h"

#define OBJECT_OF_CHANGE "(SELECT object FROM changes WHERE run = ?1)"

symphony_status released_drop_tables(struct database *database)
{
    TRY(database_run(database,
                     "BEGIN IMMEDIATE; DROP TABLE IF EXISTS objects; DROP TABLE IF EXISTS tally;"
                     "DROP TABLE IF EXISTS changes; DROP TABLE IF EXISTS tries; COMMIT",
                     NULL, NULL, NULL));
    database_dropped(database);

    /* If a reader is in the way, the caretaker tries again. */
    database_scrub(database, 0);
    return SYMPHONY_OK;
}

symphony_status released_change_state(struct store *store, const uint8_t change[ID_BYTES],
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

symphony_status released_open_changes(struct store *store, struct open_changes *changes)
{
    *changes = (struct open_changes){0};
    return database_run(
        store->database,
        "SELECT run FROM changes INDEXED BY open_changes WHERE open ORDER BY rowid DESC", NULL,
        note_change, changes);
}

#define DECIDE(winner, state)                                                                      \
    "BEGIN IMMEDIATE;"                                                                             \
    "UPDATE objects SET current = (" winner ") WHERE id = " OBJECT_OF_CHANGE ";"                   \
    "UPDATE changes SET state = " state " WHERE run = ?1;"                                         \
    "COMMIT"

symphony_status released_decide(struct store *store, const uint8_t change[ID_BYTES],
                                enum change_state decision)
{
    static const char commit[] = DECIDE("run = ?1", "2");
    static const char renounce[] = DECIDE("run != ?1", "0");

    return database_run(store->database, decision == CHANGE_COMMITTED ? commit : renounce,
                        VALUES(id_span(change)), NULL, NULL);
}

/* The row of a committed change stays, because a peer may yet ask about it. */
symphony_status released_close_change(struct store *store, const uint8_t change[ID_BYTES])
{
    return database_run(store->database,
                        "BEGIN IMMEDIATE;"
                        "DELETE FROM objects WHERE NOT current AND id = " OBJECT_OF_CHANGE ";"
                        "UPDATE changes SET open = false WHERE run = ?1;"
                        "DELETE FROM changes WHERE run = ?1 AND state = 0;"
                        "COMMIT",
                        VALUES(id_span(change)), NULL, NULL);
}

/* A deleted key's grace begins anew here, since this host cannot know when it did. */
static symphony_status install(struct store *store, const struct released_record *record)
{
    static const char sql[] =
        "DELETE FROM objects WHERE id = ?1;"
        "INSERT INTO objects (" SEALED_COLUMNS ", current, since) VALUES (?1, ?2, CAST(?3 AS TEXT),"
        "  CAST(?4 AS TEXT), CAST(?5 AS INTEGER), ?6, ?7, ?8, ?9, true, unixepoch());"
        "UPDATE changes SET open = false WHERE open AND object = ?1 AND state = 2;"
        "DELETE FROM changes WHERE open AND object = ?1;"
        "INSERT OR REPLACE INTO changes VALUES (?2, ?1, 2, false)";
    const struct object *object = &record->object;
    struct buffer metadata = {0}, sealed = {0};

    released_seal(&metadata, &sealed, &store->key, record);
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

symphony_status released_install(struct store *store, const struct released_record *records,
                                 size_t count)
{
    symphony_status status = database_begin(store->database);

    for (size_t i = 0; i < count && status == SYMPHONY_OK; i++)
        status = install(store, &records[i]);
    return database_end(store->database, status);
}

symphony_status released_discard(struct store *store, struct span ids)
{
    symphony_status status = database_begin(store->database);

    for (size_t at = 0; at < ids.length && status == SYMPHONY_OK; at += ID_BYTES)
        status = database_run(store->database,
                              "DELETE FROM objects WHERE id = ?1;"
                              "DELETE FROM changes WHERE open AND object = ?1",
                              VALUES(id_span(ids.bytes + at)), NULL, NULL);
    return database_end(store->database, status);
}

static symphony_status carry_count(void *context, const struct span *columns)
{
    struct store *store = context;
    struct released_record pin;
    symphony_status status = columns[0].length == ID_BYTES
                                 ? released_get(store, columns[0].bytes, &pin)
                                 : SYMPHONY_E_NO_KEY;

    if (status == SYMPHONY_OK && pin.object.state != OBJECT_GONE)
        status = database_run(
            store->database,
            "INSERT OR REPLACE INTO pin_tries (pin, revision, count, unfinished)"
            " VALUES (?1, CAST(?2 AS INTEGER), CAST(?3 AS INTEGER), 0)",
            VALUES(columns[0], NUMBER_VALUE(pin.object.value_revision), columns[1]), NULL, NULL);
    sodium_memzero(&pin, sizeof pin);
    return status == SYMPHONY_E_NO_KEY ? SYMPHONY_OK : status;
}

symphony_status released_carry_tries(struct store *store)
{
    symphony_status status = database_begin(store->database);

    if (status == SYMPHONY_OK)
        status =
            database_run(store->database, "SELECT pin, count FROM tries", NULL, carry_count, store);
    return database_end(store->database, status);
}
