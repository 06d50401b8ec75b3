#include "mpcd/service/store.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>

#include "mpcd/service/sealing.h"

#define SELECT_CURRENT "SELECT id, token, name, metadata, sealed FROM objects WHERE current AND "
enum { COLUMN_ID, COLUMN_TOKEN, COLUMN_NAME, COLUMN_METADATA, COLUMN_SEALED };

#define OBJECT_OF_CHANGE "(SELECT object FROM changes WHERE run = ?1)"

static struct span id_span(const uint8_t id[ID_BYTES])
{
    return (struct span){id, ID_BYTES};
}

/* A row cannot be moved to another object, party or format. */
static void put_associated(struct buffer *out, const struct store *store, struct span metadata)
{
    put_text(out, "symphony store");
    put_u8(out, STORE_FORMAT_VERSION);
    put_u8(out, (uint8_t)store->party);
    put_blob(out, metadata);
}

static void seal_row(struct buffer *sealed, const struct store *store, struct span metadata,
                     struct span plain)
{
    struct buffer associated = {0};

    put_associated(&associated, store, metadata);
    sealed->failed |= associated.failed;
    seal(sealed, store->key, buffer_span(&associated), plain);
    buffer_free(&associated);
}

static bool unseal_row(struct buffer *plain, const struct store *store, struct span metadata,
                       struct span sealed)
{
    struct buffer associated = {0};

    put_associated(&associated, store, metadata);
    bool opened = !associated.failed && unseal(plain, store->key, buffer_span(&associated), sealed);
    buffer_free(&associated);
    return opened;
}

static void put_secrets(struct buffer *out, const struct record *record)
{
    for (unsigned side = 0; side < SIDES; side++) {
        put_bytes(out, record->shares[side], record->object.rules.bytes);
        put_bytes(out, record->salts[side], SALT_BYTES);
    }
    put_bytes(out, record->commitment, DIGEST_BYTES);
}

static bool get_record(struct record *record, struct span metadata, struct span secrets)
{
    struct reader reader = reader_of(metadata);

    get_object(&reader, &record->object);
    if (!reader_done(&reader))
        return false;
    reader = reader_of(secrets);
    for (unsigned side = 0; side < SIDES; side++) {
        get_bytes(&reader, record->shares[side], record->object.rules.bytes);
        get_bytes(&reader, record->salts[side], SALT_BYTES);
    }
    get_bytes(&reader, record->commitment, DIGEST_BYTES);
    return reader_done(&reader);
}

struct lookup {
    const struct store *store;
    struct record *record;
    bool found;
};

static symphony_status read_record(void *context, const struct span *columns)
{
    struct lookup *lookup = context;
    const struct object *object = &lookup->record->object;
    struct buffer secrets = {0};

    /* The searchable columns are copies of the sealed metadata, and must agree with it. */
    *lookup->record = (struct record){0};
    lookup->found =
        unseal_row(&secrets, lookup->store, columns[COLUMN_METADATA], columns[COLUMN_SEALED]) &&
        get_record(lookup->record, columns[COLUMN_METADATA], buffer_span(&secrets)) &&
        span_equal(columns[COLUMN_ID], id_span(object->id)) &&
        span_equal(columns[COLUMN_TOKEN], span_of_text(object->token)) &&
        span_equal(columns[COLUMN_NAME], span_of_text(object->name));
    buffer_free(&secrets);
    if (!lookup->found)
        return fail(SYMPHONY_E_SYSTEM, "a row of the store %s is damaged; tell its operator",
                    database_path(lookup->store->database));
    return SYMPHONY_OK;
}

static symphony_status look_up(struct store *store, const char *sql, const struct span *values,
                               struct record *record)
{
    struct lookup lookup = {store, record, false};

    TRY(database_run(store->database, sql, values, read_record, &lookup));
    return lookup.found ? SYMPHONY_OK
                        : fail(SYMPHONY_E_NO_KEY,
                               "the key has been deleted, or was temporary and has ended");
}

symphony_status store_get(struct store *store, const uint8_t id[ID_BYTES], struct record *record)
{
    uint64_t epoch = cache_epoch(store->cache);
    struct cache_key key;

    memcpy(key.owner, id, ID_BYTES);
    memcpy(key.name, id, ID_BYTES);
    if (cache_get(store->cache, &key, record, sizeof *record))
        return SYMPHONY_OK;
    TRY(look_up(store, SELECT_CURRENT "id = ?1", VALUES(id_span(id)), record));
    cache_put(store->cache, epoch, &key, record, sizeof *record);
    return SYMPHONY_OK;
}

symphony_status store_find(struct store *store, const char *token, const char *name,
                           struct record *record)
{
    symphony_status status =
        look_up(store, SELECT_CURRENT "token = CAST(?1 AS TEXT) AND name = CAST(?2 AS TEXT)",
                VALUES(span_of_text(token), span_of_text(name)), record);

    if (status == SYMPHONY_E_NO_KEY)
        return fail(status,
                    "there is no key '%s' in token '%s'; `symphony key list` shows the keys", name,
                    token);
    return status;
}

symphony_status store_find_prefix(struct store *store, const uint8_t prefix[ID_PREFIX_BYTES],
                                  struct record *record)
{
    uint8_t last[ID_BYTES];

    memset(last, 0xff, sizeof last);
    memcpy(last, prefix, ID_PREFIX_BYTES);
    return look_up(store, SELECT_CURRENT "id BETWEEN ?1 AND ?2",
                   VALUES({prefix, ID_PREFIX_BYTES}, id_span(last)), record);
}

symphony_status store_next(struct store *store, const char *token, const uint8_t after[ID_BYTES],
                           struct record *record)
{
    return look_up(store, SELECT_CURRENT "token = CAST(?1 AS TEXT) AND id > ?2 ORDER BY id LIMIT 1",
                   VALUES(span_of_text(token), id_span(after)), record);
}

symphony_status store_next_token(struct store *store, const char *name, const char *after,
                                 struct record *record)
{
    char token[NAME_BYTES];

    /* `after` may be in the record. */
    snprintf(token, sizeof token, "%s", after);
    return look_up(store,
                   SELECT_CURRENT
                   "name = CAST(?1 AS TEXT) AND token > CAST(?2 AS TEXT) ORDER BY token LIMIT 1",
                   VALUES(span_of_text(name), span_of_text(token)), record);
}

symphony_status store_name_is_free(struct store *store, const char *token, const char *name)
{
    uint64_t versions = 0;

    TRY(database_number(
        store->database,
        "SELECT count(*) FROM objects WHERE token = CAST(?1 AS TEXT) AND name = CAST(?2 AS TEXT)",
        VALUES(span_of_text(token), span_of_text(name)), &versions));
    if (versions > 0)
        return fail(SYMPHONY_E_EXISTS, "key '%s' exists already; choose another name or delete it",
                    name);
    return SYMPHONY_OK;
}

#define INSERT_CHANGE "INSERT INTO changes VALUES (?1, ?2, 1, true);"

symphony_status store_prepare(struct store *store, const uint8_t change[ID_BYTES],
                              const uint8_t object[ID_BYTES], const struct record *record)
{
    struct buffer metadata = {0}, secrets = {0}, sealed = {0};
    symphony_status status = SYMPHONY_OK;

    if (!record)
        return database_run(store->database, INSERT_CHANGE,
                            VALUES(id_span(change), id_span(object)), NULL, NULL);

    put_object(&metadata, &record->object);
    put_secrets(&secrets, record);
    seal_row(&sealed, store, buffer_span(&metadata), buffer_span(&secrets));
    if (metadata.failed || secrets.failed || sealed.failed)
        status = out_of_memory();
    else
        status = database_run(
            store->database,
            "BEGIN IMMEDIATE;" INSERT_CHANGE "INSERT INTO objects VALUES (?2, ?1, CAST(?3 AS "
            "TEXT), CAST(?4 AS TEXT), false, ?5, ?6);"
            "COMMIT;",
            VALUES(id_span(change), id_span(object), span_of_text(record->object.token),
                   span_of_text(record->object.name), buffer_span(&metadata), buffer_span(&sealed)),
            NULL, NULL);
    buffer_free(&metadata);
    buffer_free(&secrets);
    buffer_free(&sealed);
    return status;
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
    if (dropped == 0)
        return SYMPHONY_OK;
    return database_run(store->database, "PRAGMA wal_checkpoint(TRUNCATE)", NULL, NULL, NULL);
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
    return database_run(store->database,
                        "SELECT run FROM changes INDEXED BY open_changes WHERE open"
                        " ORDER BY rowid DESC",
                        NULL, note_change, changes);
}

static symphony_status check_owner(void *context, const struct span *columns)
{
    const struct store *store = context;
    struct buffer nothing = {0};
    bool ours = unseal_row(&nothing, store, span_of_text(""), columns[0]);

    buffer_free(&nothing);
    if (!ours)
        return fail(SYMPHONY_E_CONFIG,
                    "%s belongs to another party or another store key: check party and store_key",
                    database_path(store->database));
    return SYMPHONY_OK;
}

/* A new store gets an empty sealed row, which later tells whether the key and party are right. */
static symphony_status claim_ownership(struct store *store)
{
    struct buffer sealed = {0};

    seal_row(&sealed, store, span_of_text(""), span_of_text(""));
    symphony_status status =
        sealed.failed
            ? out_of_memory()
            : database_run(store->database,
                           "INSERT INTO owner SELECT ?1 WHERE NOT EXISTS (SELECT * FROM owner);"
                           "SELECT sealed FROM owner",
                           VALUES(buffer_span(&sealed)), check_owner, store);
    buffer_free(&sealed);
    return status;
}

symphony_status store_open(struct store *store, const char *path, const uint8_t key[SECRET_BYTES],
                           unsigned party)
{
    *store = (struct store){.cache = cache_new(), .party = party};
    memcpy(store->key, key, SECRET_BYTES);

    symphony_status status = store->cache ? database_open(path, &store->database) : out_of_memory();
    if (status == SYMPHONY_OK)
        status = claim_ownership(store);
    if (status != SYMPHONY_OK)
        store_close(store);
    return status;
}

void store_close(struct store *store)
{
    database_close(store->database);
    cache_free(store->cache);
    sodium_memzero(store, sizeof *store);
}
