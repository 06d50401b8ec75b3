#include "mpcd/store/store.h"

#include <stdio.h>
#include <string.h>

#include "mpcd/base/log.h"
#include "mpcd/store/database_care.h"
#include "proto/digest.h"

#define SELECT_ROW "SELECT " SEALED_COLUMNS ", rowid "
#define SELECT_CURRENT SELECT_ROW "FROM objects WHERE current AND "
#define SELECT_LIVE SELECT_CURRENT "state = 0 AND "

/* Left to choose an index, SQLite would go through the whole token. */
#define LIVE_OF_NAME                                                                               \
    "FROM objects INDEXED BY objects_by_name WHERE state = 0 AND name = CAST(?1 AS TEXT) AND "

enum {
    COLUMN_ID,
    COLUMN_RUN,
    COLUMN_TOKEN,
    COLUMN_NAME,
    COLUMN_STATE,
    COLUMN_METADATA,
    COLUMN_SEALED,
    COLUMN_LABEL,
    COLUMN_ALIAS,
    COLUMN_ROW
};

/* The searchable columns are copies of the sealed metadata, and must agree with it. */
static bool read_row(struct record *record, const struct row_key *key, const struct span *columns)
{
    const struct object *object = &record->object;

    return unseal_record(record, key, columns[COLUMN_METADATA], columns[COLUMN_SEALED]) &&
           span_equal(columns[COLUMN_ID], id_span(object->id)) &&
           span_equal(columns[COLUMN_RUN], id_span(object->run)) &&
           span_equal(columns[COLUMN_TOKEN], span_of_text(object->token)) &&
           span_equal(columns[COLUMN_NAME], span_of_text(object->name)) &&
           span_equal(columns[COLUMN_LABEL], object_term(object, SYMPHONY_TERM_LABEL)) &&
           span_equal(columns[COLUMN_ALIAS], object_term(object, SYMPHONY_TERM_ALIAS)) &&
           column_number(columns[COLUMN_STATE]) == object->state;
}

bool object_row_is_sound(const struct row_key *key, const struct span *columns)
{
    struct record record;
    bool sound = read_row(&record, key, columns);

    sodium_memzero(&record, sizeof record);
    return sound;
}

struct lookup {
    struct store *store;
    struct record *record;
    bool found;
};

static symphony_status read_record(void *context, const struct span *columns)
{
    struct lookup *lookup = context;

    lookup->found = read_row(lookup->record, &lookup->store->key, columns);
    if (lookup->found)
        return SYMPHONY_OK;
    lookup->store->damaged = true;
    return fail(SYMPHONY_E_SYSTEM, "a row of its store is damaged, and will be repaired from the "
                                   "other two; try again in a moment");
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

/* The peers may have committed a change that our disk refused. The client should hear that cause,
 * and not that the versions differ. */
static symphony_status check_not_held_back(struct store *store, const uint8_t id[ID_BYTES])
{
    uint64_t undecided = 0;

    if (!database_disk_fails(store->database))
        return SYMPHONY_OK;
    TRY(database_number(store->database,
                        "SELECT count(*) FROM changes WHERE open AND object = ?1 AND state = 1",
                        VALUES(id_span(id)), &undecided));
    return undecided ? database_condition(store->database) : SYMPHONY_OK;
}

symphony_status store_get(struct store *store, const uint8_t id[ID_BYTES], struct record *record)
{
    uint64_t epoch = cache_epoch(store->cache);
    struct cache_key key = {0};

    TRY(check_not_held_back(store, id));
    memcpy(key.owner, id, ID_BYTES);
    memcpy(key.name, id, ID_BYTES);
    if (cache_get(store->cache, &key, record, sizeof *record))
        return SYMPHONY_OK;
    TRY(look_up(store, SELECT_LIVE "id = ?1", VALUES(id_span(id)), record));
    cache_put(store->cache, epoch, &key, record, sizeof *record);
    return SYMPHONY_OK;
}

symphony_status store_find(struct store *store, const char *token, const char *name,
                           struct record *record)
{
    symphony_status status =
        look_up(store, SELECT_ROW LIVE_OF_NAME "current AND token = CAST(?2 AS TEXT)",
                VALUES(span_of_text(name), span_of_text(token)), record);

    if (status == SYMPHONY_E_NO_KEY)
        return fail(status,
                    "there is no key '%s' in token '%s'; `symphony key list` shows the keys", name,
                    token);
    return status == SYMPHONY_OK ? check_not_held_back(store, record->object.id) : status;
}

symphony_status store_find_prefix(struct store *store, const uint8_t prefix[ID_PREFIX_BYTES],
                                  struct record *record)
{
    uint8_t last[ID_BYTES];

    memset(last, 0xff, sizeof last);
    memcpy(last, prefix, ID_PREFIX_BYTES);
    return look_up(store, SELECT_LIVE "id BETWEEN ?1 AND ?2",
                   VALUES({prefix, ID_PREFIX_BYTES}, id_span(last)), record);
}

symphony_status store_next_token(struct store *store, const char *name, const char *after,
                                 struct record *record)
{
    char token[NAME_BYTES];

    /* `after` may be in the record. */
    snprintf(token, sizeof token, "%s", after);
    return look_up(store,
                   SELECT_ROW LIVE_OF_NAME
                   "current AND token > CAST(?2 AS TEXT) ORDER BY token LIMIT 1",
                   VALUES(span_of_text(name), span_of_text(token)), record);
}

symphony_status store_get_any(struct store *store, const uint8_t id[ID_BYTES],
                              struct record *record)
{
    return look_up(store, SELECT_CURRENT "id = ?1", VALUES(id_span(id)), record);
}

#define NEXT_IN_TOKEN(index, condition)                                                            \
    SELECT_ROW "FROM objects INDEXED BY " index " WHERE " condition " AND id > ?3"                 \
               " AND token = CAST(?1 AS TEXT) AND state = CAST(?2 AS INTEGER) ORDER BY id LIMIT 1"

symphony_status store_next(struct store *store, const char *token, const struct key_filter *filter,
                           const uint8_t after[ID_BYTES], struct record *record)
{
    static const char *const by_term[] = {
        NEXT_IN_TOKEN("objects_by_token", "current"),
        [SYMPHONY_TERM_LABEL] = NEXT_IN_TOKEN("objects_by_label", "current AND label = ?4"),
        [SYMPHONY_TERM_ALIAS] = NEXT_IN_TOKEN("objects_by_alias", "current AND alias = ?4"),
    };

    if ((size_t)filter->term >= COUNT_OF(by_term))
        return fail(SYMPHONY_E_USAGE, "it has no index of term %d", (int)filter->term);
    return look_up(
        store, by_term[filter->term],
        VALUES(span_of_text(token), NUMBER_VALUE(filter->state), id_span(after), filter->value),
        record);
}

symphony_status store_next_shared(struct store *store, const uint8_t after[ID_BYTES],
                                  struct record *record)
{
    return look_up(store, SELECT_CURRENT "state != 2 AND id > ?1 ORDER BY id LIMIT 1",
                   VALUES(id_span(after)), record);
}

#define EXPIRED                                                                                    \
    "FROM objects INDEXED BY deleted_objects WHERE state = 1 AND current AND since <= "            \
    "unixepoch() - CAST(?1 AS INTEGER) AND "

bool store_has_expired(struct store *store, uint64_t seconds, const uint8_t id[ID_BYTES])
{
    uint64_t count = 0;

    database_number(store->database, "SELECT count(*) " EXPIRED "id = ?2",
                    VALUES(NUMBER_VALUE(seconds), id_span(id)), &count);
    return count > 0;
}

static symphony_status read_id(void *context, const struct span *columns)
{
    struct reader reader = reader_of(columns[0]);

    get_bytes(&reader, context, ID_BYTES);
    return SYMPHONY_OK;
}

bool store_next_expired(struct store *store, uint64_t seconds, const uint8_t after[ID_BYTES],
                        uint8_t id[ID_BYTES])
{
    memset(id, 0, ID_BYTES);
    database_run(store->database, "SELECT id " EXPIRED "id > ?2 ORDER BY id LIMIT 1",
                 VALUES(NUMBER_VALUE(seconds), id_span(after)), read_id, id);
    return !sodium_is_zero(id, ID_BYTES);
}

symphony_status store_name_is_free(struct store *store, const char *token, const char *name)
{
    uint64_t versions = 0;

    TRY(database_number(store->database, "SELECT count(*) " LIVE_OF_NAME "token = CAST(?2 AS TEXT)",
                        VALUES(span_of_text(name), span_of_text(token)), &versions));
    if (versions > 0)
        return fail(SYMPHONY_E_EXISTS, "key '%s' exists already; choose another name or delete it",
                    name);
    return SYMPHONY_OK;
}

symphony_status store_count(struct store *store, uint64_t *count)
{
    return database_number(store->database, "SELECT objects FROM tally", NULL, count);
}

struct survey {
    struct store *store;
    record_visitor *visit;
    void *context;
    uint8_t after[ID_BYTES];
    size_t wanted;
    bool stopped; /* at a row that is not sound */
    uint64_t row;
    struct record record;
};

static symphony_status survey_row(void *context, const struct span *columns)
{
    struct survey *survey = context;

    if (!survey->stopped && !read_row(&survey->record, &survey->store->key, columns)) {
        survey->stopped = true;
        survey->row = column_number(columns[COLUMN_ROW]);
    }

    /* Only a damaged index does this. To the peers it would look like cheating. */
    if (!survey->stopped && memcmp(survey->record.object.id, survey->after, ID_BYTES) <= 0)
        return database_found_damage(survey->store->database);
    if (!survey->stopped) {
        survey->visit(survey->context, &survey->record);
        memcpy(survey->after, survey->record.object.id, ID_BYTES);
        survey->wanted--;
    }
    return SYMPHONY_OK;
}

static symphony_status run_survey(struct survey *survey)
{
    struct database *database = survey->store->database;

    for (;; survey->stopped = false) {
        uint8_t after[ID_BYTES];

        memcpy(after, survey->after, ID_BYTES);
        TRY(database_run(database, SELECT_CURRENT "id > ?1 ORDER BY id LIMIT CAST(?2 AS INTEGER)",
                         VALUES(id_span(after), NUMBER_VALUE(survey->wanted)), survey_row, survey));
        if (!survey->stopped)
            return SYMPHONY_OK;
        log_line("a row of the store %s is damaged, and is set aside", database_path(database));
        TRY(database_run(database,
                         "UPDATE objects SET current = false WHERE rowid = CAST(?1 AS INTEGER)",
                         VALUES(NUMBER_VALUE(survey->row)), NULL, NULL));
    }
}

symphony_status store_survey(struct store *store, const uint8_t after[ID_BYTES], size_t most,
                             record_visitor *visit, void *context)
{
    struct survey survey = {store, visit, context, .wanted = most};

    memcpy(survey.after, after, ID_BYTES);

    /* A rebuilding in between would give the rows other numbers. */
    database_hold(store->database);
    symphony_status status = run_survey(&survey);
    database_release(store->database);
    sodium_memzero(&survey, sizeof survey);
    return status;
}

struct counting {
    struct digest digest;
    struct census *census;
};

static symphony_status count_row(void *context, const struct span *columns)
{
    struct counting *counting = context;

    digest_add(&counting->digest, columns[0].bytes, columns[0].length);
    counting->census->objects[min_size(column_number(columns[1]), OBJECT_GONE)]++;
    return SYMPHONY_OK;
}

symphony_status store_census(struct database *database, struct census *census)
{
    struct counting counting = {.census = census};
    uint8_t epoch[sizeof census->epoch / 2];

    *census = (struct census){0};
    digest_begin(&counting.digest, "symphony epoch");
    TRY(database_run(database, "SELECT run, state FROM objects WHERE current ORDER BY id", NULL,
                     count_row, &counting));
    digest_end(&counting.digest, epoch, sizeof epoch);
    sodium_bin2hex(census->epoch, sizeof census->epoch, epoch, sizeof epoch);
    return SYMPHONY_OK;
}

bool owner_row_is_sound(const struct row_key *key, const struct span *columns)
{
    struct buffer secret = {0};
    bool sound = unseal_row(&secret, key, span_of_text(""), columns[0]);

    buffer_free(&secret);
    return sound;
}

struct owner {
    const struct store *store;
    struct buffer secret;
};

static symphony_status read_owner(void *context, const struct span *columns)
{
    struct owner *owner = context;

    return unseal_row(&owner->secret, &owner->store->key, span_of_text(""), columns[0])
               ? SYMPHONY_OK
               : SYMPHONY_E_CONFIG;
}

symphony_status store_get_secret(struct store *store, uint8_t secret[SECRET_BYTES])
{
    struct owner owner = {store};
    symphony_status status =
        database_run(store->database, "SELECT sealed FROM owner", NULL, read_owner, &owner);

    if (status == SYMPHONY_OK && owner.secret.length == SECRET_BYTES)
        memcpy(secret, owner.secret.bytes, SECRET_BYTES);
    else if (status != SYMPHONY_E_SYSTEM)
        status = fail(SYMPHONY_E_CONFIG,
                      "%s belongs to another party or another store key: check party and store_key",
                      database_path(store->database));
    buffer_free(&owner.secret);
    return status;
}

static symphony_status write_secret(struct store *store, const char *sql)
{
    struct buffer sealed = {0};
    uint8_t secret[SECRET_BYTES];

    randombytes_buf(secret, sizeof secret);
    seal_row(&sealed, &store->key, span_of_text(""), (struct span){secret, sizeof secret});
    sodium_memzero(secret, sizeof secret);

    symphony_status status = sealed.failed ? out_of_memory()
                                           : database_run(store->database, sql,
                                                          VALUES(buffer_span(&sealed)), NULL, NULL);
    buffer_free(&sealed);
    return status;
}

symphony_status store_replace_secret(struct store *store)
{
    TRY(write_secret(store, "UPDATE owner SET sealed = ?1"));
    database_dropped(store->database);
    return SYMPHONY_OK;
}

symphony_status store_open(struct store *store, const char *path, const uint8_t key[SECRET_BYTES],
                           unsigned host)
{
    uint8_t secret[SECRET_BYTES];

    *store = (struct store){.cache = cache_new(), .key.host = host};
    memcpy(store->key.key, key, SECRET_BYTES);

    /* The secret also shows whether the key and the host are the ones that made the store. */
    symphony_status status = store->cache ? database_open(path, &store->database) : out_of_memory();
    if (status == SYMPHONY_OK)
        status = write_secret(store,
                              "INSERT INTO owner SELECT ?1 WHERE NOT EXISTS (SELECT * FROM owner)");
    if (status == SYMPHONY_OK)
        status = store_get_secret(store, secret);
    if (status != SYMPHONY_OK)
        store_close(store);
    sodium_memzero(secret, sizeof secret);
    return status;
}

void store_close(struct store *store)
{
    database_close(store->database);
    cache_free(store->cache);
    sodium_memzero(store, sizeof *store);
}
