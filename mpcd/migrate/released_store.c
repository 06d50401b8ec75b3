#include "mpcd/migrate/released_store.h"

#include <string.h>

#include "mpcd/base/log.h"
#include "proto/digest.h"

#define SELECT_CURRENT "SELECT " SEALED_COLUMNS ", since, rowid FROM objects WHERE current AND "
#define IN_ORDER "id > ?1 ORDER BY id LIMIT CAST(?2 AS INTEGER)"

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
    COLUMN_SINCE,
    COLUMN_ROW
};

/* The searchable columns are copies of the sealed metadata, and must agree with it. */
static bool read_row(struct released_record *record, const struct row_key *key,
                     const struct span *columns)
{
    const struct object *object = &record->object;

    return released_unseal(record, key, columns[COLUMN_METADATA], columns[COLUMN_SEALED]) &&
           span_equal(columns[COLUMN_ID], id_span(object->id)) &&
           span_equal(columns[COLUMN_RUN], id_span(object->run)) &&
           span_equal(columns[COLUMN_TOKEN], span_of_text(object->token)) &&
           span_equal(columns[COLUMN_NAME], span_of_text(object->name)) &&
           span_equal(columns[COLUMN_LABEL], object_term(object, SYMPHONY_TERM_LABEL)) &&
           span_equal(columns[COLUMN_ALIAS], object_term(object, SYMPHONY_TERM_ALIAS)) &&
           column_number(columns[COLUMN_STATE]) == object->state;
}

bool released_row_is_sound(const struct row_key *key, const struct span *columns)
{
    struct released_record record;
    bool sound = read_row(&record, key, columns);

    sodium_memzero(&record, sizeof record);
    return sound;
}

symphony_status released_tables_exist(struct database *database, bool *exist)
{
    return database_has_table(database, "objects", exist);
}

struct lookup {
    struct store *store;
    struct released_record *record;
    bool found;
};

static symphony_status read_record(void *context, const struct span *columns)
{
    struct lookup *lookup = context;

    lookup->found = read_row(lookup->record, &lookup->store->key, columns);
    return SYMPHONY_OK;
}

symphony_status released_get(struct store *store, const uint8_t id[ID_BYTES],
                             struct released_record *record)
{
    struct lookup lookup = {store, record, false};

    TRY(database_run(store->database, SELECT_CURRENT "id = ?1", VALUES(id_span(id)), read_record,
                     &lookup));
    return lookup.found ? SYMPHONY_OK
                        : fail(SYMPHONY_E_NO_KEY, "a row of its store is missing or damaged");
}

struct survey {
    struct store *store;
    released_visitor *visit;
    void *context;
    uint8_t after[ID_BYTES];
    size_t wanted;
    bool stopped; /* at a row that is not sound */
    uint64_t row;
    struct released_record record;
};

static symphony_status survey_row(void *context, const struct span *columns)
{
    struct survey *survey = context;

    if (!survey->stopped && !read_row(&survey->record, &survey->store->key, columns)) {
        survey->stopped = true;
        survey->row = column_number(columns[COLUMN_ROW]);
    }
    if (survey->stopped)
        return SYMPHONY_OK;

    /* Only a damaged index does this. To the peers it would look like cheating. */
    if (memcmp(survey->record.object.id, survey->after, ID_BYTES) <= 0)
        return database_found_damage(survey->store->database);
    survey->record.since = column_number(columns[COLUMN_SINCE]);
    survey->visit(survey->context, &survey->record);
    memcpy(survey->after, survey->record.object.id, ID_BYTES);
    survey->wanted--;
    return SYMPHONY_OK;
}

static symphony_status run_survey(struct survey *survey, const char *sql)
{
    struct database *database = survey->store->database;

    for (;; survey->stopped = false) {
        uint8_t after[ID_BYTES];

        memcpy(after, survey->after, ID_BYTES);
        TRY(database_run(database, sql, VALUES(id_span(after), NUMBER_VALUE(survey->wanted)),
                         survey_row, survey));
        if (!survey->stopped)
            return SYMPHONY_OK;
        log_line("a row of the store %s is damaged, and is set aside", database_path(database));
        TRY(database_run(database,
                         "UPDATE objects SET current = false WHERE rowid = CAST(?1 AS INTEGER)",
                         VALUES(NUMBER_VALUE(survey->row)), NULL, NULL));
    }
}

symphony_status released_survey(struct store *store, enum survey_kind kind,
                                const uint8_t after[ID_BYTES], size_t most, released_visitor *visit,
                                void *context)
{
    static const char *const queries[] = {
        [SURVEY_ALL] = SELECT_CURRENT IN_ORDER,
        [SURVEY_VALUES] = SELECT_CURRENT "state != 2 AND " IN_ORDER,
    };
    struct survey survey = {store, visit, context, .wanted = most};

    memcpy(survey.after, after, ID_BYTES);

    /* A rebuilding in between would give the rows other numbers. */
    database_hold(store->database);
    symphony_status status = run_survey(&survey, queries[kind]);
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

symphony_status released_census(struct database *database, struct census *census)
{
    struct counting counting = {.census = census};
    uint8_t digest[DIGEST_BYTES];

    *census = (struct census){0};
    digest_begin(&counting.digest, "symphony epoch");
    TRY(database_run(database, "SELECT run, state FROM objects WHERE current ORDER BY id", NULL,
                     count_row, &counting));
    digest_end(&counting.digest, digest, sizeof digest);
    epoch_text(census->epoch, digest);
    return SYMPHONY_OK;
}
