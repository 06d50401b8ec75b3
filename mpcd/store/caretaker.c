#include "mpcd/store/caretaker.h"

#include "mpcd/base/log.h"
#include "mpcd/store/database_care.h"
#include "mpcd/store/store_write.h"
#include "mpcd/store/tables.h"

#define TICK_MS 500

/* Inspections are at least this far apart, and take at most this part of the time. */
#define LEAST_REST_MS 10000
#define REST_PER_WORK 200

struct caretaker {
    struct store *store;
    int64_t next_round;
    bool beaten; /* the last rebuilding failed */
    bool tidied;
};

static void rebuild(struct caretaker *caretaker)
{
    struct database *database = caretaker->store->database;
    bool rebuilt = tables_rebuild(database) == SYMPHONY_OK;

    if (rebuilt) {
        log_line("the store %s was damaged, and is rebuilt from its rows", database_path(database));

        /* Whether those rows are all there and sound, a comparison with the peers will show. */
        caretaker->store->damaged = true;
    } else if (!caretaker->beaten) {
        log_line("the store is damaged, and cannot be rebuilt: %s; see 'Damaged store' in the "
                 "operator's guide",
                 failure_text());
    }
    caretaker->beaten = !rebuilt;
}

static symphony_status shrink(struct caretaker *caretaker)
{
    /* Once is enough, since each change from now on drops the one before. */
    if (!caretaker->tidied)
        TRY(store_forget_superseded(caretaker->store));
    caretaker->tidied = true;
    return database_shrink(caretaker->store->database);
}

static void make_round(struct caretaker *caretaker)
{
    struct database *database = caretaker->store->database;
    int64_t start = clock_ms();

    database_inspect(database);
    if (database_is_damaged(database))
        rebuild(caretaker);
    if (database_condition(database) == SYMPHONY_OK && shrink(caretaker) != SYMPHONY_OK)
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
        database_scrub(database, 0);
    }
    return NULL;
}
