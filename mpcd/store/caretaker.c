#include "mpcd/store/caretaker.h"

#include "mpcd/base/log.h"
#include "mpcd/store/catalog.h"
#include "mpcd/store/database_care.h"
#include "mpcd/store/tables.h"

#define TICK_MS 500

/* Inspections are at least this far apart, and take at most this part of the time. */
#define LEAST_REST_MS 10000
#define REST_PER_WORK 200

/* Damage that no request meets is found by holding all rows against the table's root. */
#define AUDIT_MS (INT64_C(24) * 60 * 60 * 1000)

struct caretaker {
    struct store *store;
    int64_t next_round, next_audit, next_mending;
    bool beaten; /* the last rebuilding failed */
};

static void rebuild(struct caretaker *caretaker)
{
    struct database *database = caretaker->store->database;
    bool rebuilt = tables_rebuild(database, &caretaker->store->key) == SYMPHONY_OK;

    if (rebuilt) {
        log_line("the store %s was damaged, and is rebuilt from its rows", database_path(database));

        /* Whether those rows are all there and sound, the table's root will show. */
        store_suspect(caretaker->store, NULL);
    } else if (!caretaker->beaten) {
        log_line("the store is damaged, and cannot be rebuilt: %s; see 'Damaged store' in the "
                 "operator's guide",
                 failure_text());
    }
    caretaker->beaten = !rebuilt;
}

static void audit(struct caretaker *caretaker)
{
    caretaker->next_audit = clock_ms() + AUDIT_MS;
    store_suspect(caretaker->store, NULL);
}

static void mend_catalog(struct caretaker *caretaker)
{
    struct store *store = caretaker->store;
    int64_t start = clock_ms();

    store->misindexed = false;
    if (catalog_mend(store->database, &store->key) != SYMPHONY_OK)
        store->misindexed = true;
    caretaker->next_mending = clock_ms() + REST_PER_CHECK * (clock_ms() - start);
}

static void make_round(struct caretaker *caretaker)
{
    struct database *database = caretaker->store->database;
    int64_t start = clock_ms();

    database_inspect(database);
    if (database_is_damaged(database))
        rebuild(caretaker);
    if (database_condition(database) == SYMPHONY_OK && database_shrink(database) != SYMPHONY_OK)
        log_line("cannot shrink the store: %s", failure_text());

    int64_t rest = REST_PER_WORK * (clock_ms() - start);
    caretaker->next_round = clock_ms() + (rest > LEAST_REST_MS ? rest : LEAST_REST_MS);
}

void *run_caretaker(void *store)
{
    struct caretaker caretaker = {store};
    struct database *database = caretaker.store->database;

    for (;; sleep_ms(TICK_MS)) {
        if (clock_ms() >= caretaker.next_round ||
            (database_is_damaged(database) && !caretaker.beaten))
            make_round(&caretaker);
        if (clock_ms() >= caretaker.next_audit)
            audit(&caretaker);
        if (database_disk_fails(database))
            database_try_disk(database);
        if (caretaker.store->misindexed && clock_ms() >= caretaker.next_mending &&
            database_condition(database) == SYMPHONY_OK)
            mend_catalog(&caretaker);
        database_scrub(database, 0);
    }
    return NULL;
}
