#include "mpcd/migrate/migration.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "mpcd/base/log.h"
#include "mpcd/migrate/convert.h"
#include "mpcd/migrate/founding.h"
#include "mpcd/migrate/settle.h"
#include "mpcd/migrate/strays.h"
#include "mpcd/store/database_care.h"

/* How long a party rests before it asks to start over. */
#define RETRY_MS 5000
#define FOUNDING_MS 120000
#define UNMATCHED_MS ((int64_t)60 * 60 * 1000)

/* The numbers are sent. In the last two, nothing happens until a party asks to start over. */
enum stage { STAGE_MENDING, STAGE_DRAWING, STAGE_MASKING, STAGE_FOUNDING, STAGE_STOPPED };

/* What a party says at the start of a step. One party's word is enough for each. */
enum {
    SAYS_NEEDED = 1,   /* it has the tables of version 1, even if they are empty */
    SAYS_FOUNDED = 2,  /* it has a table, which the ledger will pass on */
    SAYS_UNFIT = 4,    /* it can take no part for now */
    SAYS_SETTLING = 8, /* its open changes are others than before the last step */
    SAYS_AGAIN = 16,   /* it has rested, and asks to start over */
};

struct migration {
    struct host *host;
    bool has_tables; /* of version 1 */

    enum stage stage;
    int64_t again_at, drop_at;
    struct open_changes changes; /* as they were at the start of the last step */
    bool repeated;               /* this pass is the second in a row */
    struct mending mending;
    struct conversion conversion;
    uint64_t masked;

    pthread_mutex_t lock;
    char news[FAILURE_TEXT_BYTES]; /* for migration_is_over(); "" if no migration is known of */
};

bool migration_is_possible(const struct host *host)
{
    return roster_now(host->roster)->hosts == trio_hosts(FIRST_TRIO);
}

static bool is_founded(const struct migration *migration)
{
    struct ledger_standing standing;

    table_standing(migration->host->table, &standing);
    return standing.founded;
}

/* Makes failure_text() the news, and returns whether it is new. */
static bool tell(struct migration *migration)
{
    pthread_mutex_lock(&migration->lock);
    bool is_new = strcmp(migration->news, failure_text()) != 0;
    snprintf(migration->news, sizeof migration->news, "%s", failure_text());
    pthread_mutex_unlock(&migration->lock);
    return is_new;
}

static void tell_progress(struct migration *migration)
{
    describe_failure("it is migrating its store to format 2, and has done %" PRIu64
                     " objects; that goes on once all three parties run this release",
                     migration->masked);
    tell(migration);
}

static void rest(struct migration *migration, enum stage stage, int64_t ms)
{
    sodium_memzero(&migration->conversion, sizeof migration->conversion);
    migration->stage = stage;
    migration->again_at = clock_ms() + ms;
}

/* The cause is in failure_text(). */
static void stop(struct migration *migration, int64_t ms)
{
    describe_failure("its migration to format 2 has stopped: %s", failure_text());
    if (tell(migration))
        log_line("%s", failure_text());
    rest(migration, STAGE_STOPPED, ms);
}

static void start_over(struct migration *migration)
{
    rest(migration, STAGE_MENDING, 0);
    buffer_free(&migration->mending.strays);
    migration->mending = (struct mending){0};
    migration->changes = (struct open_changes){0};
    migration->repeated = false;
    migration->masked = 0;
}

/* A large table may take a host so long to install that its links are dropped meanwhile. */
void migration_restart(struct migration *migration)
{
    if (migration->stage != STAGE_FOUNDING)
        start_over(migration);
}

/* ---- The stages. A failure that is this party's alone is returned, and leaves the run intact. */

/* Whoever has a peer's identity can ask for that peer's shares, so it is never done in silence. */
static void account_for_mending(struct host *host, uint64_t given, uint64_t repaired)
{
    if (given > 0) {
        log_line("a peer lacked %" PRIu64 " of its shares, and was sent them; ask its operator why",
                 given);
        audit_event(host->audit, "give-shares", given);
    }
    if (repaired > 0) {
        log_line("the store lacked the latest version of %" PRIu64
                 " objects, which the peers have given it",
                 repaired);
        audit_event(host->audit, "repair", repaired);
    }
}

static void end_pass(struct migration *migration)
{
    const struct mending *mending = &migration->mending;

    if (mending->unmatched == 0) {
        migration->stage = STAGE_DRAWING;
    } else if (mending->given + mending->repaired > 0 && !migration->repeated) {
        /* A change may have waited for that repair, and kept others from being settled. */
        start_over(migration);
        migration->repeated = true;
    } else {
        strays_report(&migration->host->store, mending);
        stop(migration, UNMATCHED_MS);
    }
}

static symphony_status mend_some(struct migration *migration, struct run *run)
{
    struct store *store = &migration->host->store;
    struct mending *mending = &migration->mending;
    uint64_t given = mending->given, repaired = mending->repaired;
    symphony_status mended = released_mend(run, store, mending);

    account_for_mending(migration->host, mending->given - given, mending->repaired - repaired);
    TRY(mended);
    if (mending->done && run->status == SYMPHONY_OK)
        end_pass(migration);
    return SYMPHONY_OK;
}

static symphony_status begin_attempt(struct migration *migration, struct run *run)
{
    struct host *host = migration->host;
    const struct drawn *drawn = conversion_begin(run, &migration->conversion);

    TRY(run_status(run));
    TRY(released_carry_tries(&host->store));
    TRY(founding_begin(host->table, migration->conversion.cluster, drawn));
    migration->stage = STAGE_MASKING;
    return SYMPHONY_OK;
}

static symphony_status mask_some(struct migration *migration, struct run *run)
{
    struct host *host = migration->host;
    struct converted converted;
    bool alike = conversion_step(run, &host->store, (uint64_t)time(NULL), &migration->conversion,
                                 &converted);

    TRY(run_status(run));
    if (!alike)
        return fail(SYMPHONY_E_MISMATCH, "the stores differ again; it will compare them anew");
    TRY(founding_add(host->table, converted.records, converted.count));
    migration->masked += converted.count;
    tell_progress(migration);
    if (!migration->conversion.done)
        return SYMPHONY_OK;
    TRY(founding_finish(host->table));
    rest(migration, STAGE_FOUNDING, FOUNDING_MS);
    return SYMPHONY_OK;
}

/* Open changes come first, for as long as any party gets on with its own. */
static symphony_status do_stage(struct migration *migration, struct run *run, bool settling)
{
    if (migration->stage == STAGE_MENDING)
        return settling ? released_settle(run, &migration->host->store) : mend_some(migration, run);
    return (migration->stage == STAGE_DRAWING ? begin_attempt : mask_some)(migration, run);
}

static void work(struct migration *migration, struct run *run, bool settling)
{
    tell_progress(migration);

    symphony_status status = do_stage(migration, run, settling);

    /* An earlier attempt has been completed after all. */
    if (status == SYMPHONY_E_EXISTS)
        rest(migration, STAGE_FOUNDING, FOUNDING_MS);
    else if (status != SYMPHONY_OK && run->status == SYMPHONY_OK)
        stop(migration, RETRY_MS);
}

/* ---- Keeping the three in step ---- */

static symphony_status give_up_strays(struct migration *migration)
{
    struct host *host = migration->host;
    uint64_t count = migration->mending.strays.length / ID_BYTES;

    TRY(strays_discard(&host->store, &migration->mending));
    log_line("its operator has given up its version of %" PRIu64 " objects", count);
    audit_event(host->audit, "give-up", count);
    buffer_free(&migration->mending.strays);
    migration->again_at = 0;
    return SYMPHONY_OK;
}

/* Rule 12 holds for shares that go to a peer, too. */
static symphony_status get_ready(struct migration *migration, struct open_changes *changes)
{
    struct host *host = migration->host;

    if (!migration_is_possible(host))
        return fail(SYMPHONY_E_CONFIG, "only a cluster of parties 0 to 2 can migrate");
    TRY(alarms_allow_work(&host->alarms, FIRST_TRIO));
    if (database_is_damaged(host->store.database))
        return database_condition(host->store.database);
    if (migration->stage == STAGE_STOPPED && strays_are_given_up(&host->store, &migration->mending))
        TRY(give_up_strays(migration));
    if (migration->stage == STAGE_MENDING && migration->has_tables)
        TRY(released_open_changes(&host->store, changes));
    return SYMPHONY_OK;
}

/* If this party is unfit, failure_text() says why. */
static uint8_t what_we_say(struct migration *migration)
{
    struct open_changes changes = {0};

    if (is_founded(migration))
        return SAYS_FOUNDED;

    uint8_t says = migration->has_tables ? SAYS_NEEDED : 0;
    if (get_ready(migration, &changes) != SYMPHONY_OK)
        return says | SAYS_UNFIT;
    says |= memcmp(changes.ids, migration->changes.ids, sizeof changes.ids) ? SAYS_SETTLING : 0;
    migration->changes = changes;
    says |=
        migration->stage >= STAGE_FOUNDING && clock_ms() >= migration->again_at ? SAYS_AGAIN : 0;
    return says;
}

struct word {
    uint8_t says, stage;
};

/* One round, which begins the run. */
static void exchange_words(struct migration *migration, struct run *run, struct word words[PARTIES])
{
    struct word *ours = &words[run->party];

    ours->says = what_we_say(migration);
    if (ours->says & SAYS_UNFIT)
        stop(migration, 0);
    ours->stage = (uint8_t)migration->stage;
    run_begin(run, (const uint8_t *[]){(uint8_t *)ours, (uint8_t *)ours},
              (uint8_t *[]){(uint8_t *)&words[neighbour(run->party, PREVIOUS)],
                            (uint8_t *)&words[neighbour(run->party, NEXT)]},
              sizeof *ours);
}

static unsigned who_says(const struct word words[PARTIES], unsigned what)
{
    unsigned parties = 0;

    for (unsigned party = 0; party < PARTIES; party++)
        parties |= words[party].says & what ? host_bit(party) : 0;
    return parties;
}

static unsigned who_is_at(const struct word words[PARTIES], enum stage stage)
{
    unsigned parties = 0;

    for (unsigned party = 0; party < PARTIES; party++)
        parties |= words[party].stage == stage ? host_bit(party) : 0;
    return parties;
}

/* A party that has a cause of its own keeps that. */
static void wait_for(struct migration *migration, unsigned parties)
{
    if (migration->stage == STAGE_STOPPED)
        return;
    describe_failure("it waits for %s; `mpcctl status` there says why", hosts_text(parties).text);
    stop(migration, UNMATCHED_MS);
}

static void wait_for_table(struct migration *migration, unsigned parties)
{
    rest(migration, STAGE_FOUNDING, 0);
    describe_failure(
        "it waits for the table of %s; if that lasts, see 'Restore' in the operator's guide",
        hosts_text(parties).text);
    tell(migration);
}

/* Whether there is work in this step. All three decide that from the same words, so they go on to
 * the same rounds, unless one of them has lied. */
static bool follow_words(struct migration *migration, const struct word words[PARTIES])
{
    unsigned all = trio_hosts(FIRST_TRIO), stopped = who_is_at(words, STAGE_STOPPED);

    if (!who_says(words, SAYS_NEEDED))
        return false;
    if (who_says(words, SAYS_FOUNDED)) {
        wait_for_table(migration, who_says(words, SAYS_FOUNDED));
        return false;
    }
    if (who_says(words, SAYS_UNFIT) || (stopped && !who_says(words, SAYS_AGAIN))) {
        wait_for(migration, who_says(words, SAYS_UNFIT) | stopped);
        return false;
    }
    if (who_says(words, SAYS_AGAIN) || who_is_at(words, migration->stage) != all)
        start_over(migration);
    return migration->stage < STAGE_FOUNDING;
}

static void add_tables(struct migration *migration, struct run *run)
{
    run_fail(run, database_add_released_tables(migration->host->store.database));
    migration->has_tables = run->status == SYMPHONY_OK;
}

/* Until all three have the table, the old rows may be all that two of them have in common. */
static void drop_tables_when_due(struct migration *migration)
{
    struct host *host = migration->host;
    struct ledger_status status;

    table_status(host->table, &status);
    if (!status.standing.founded || !status.all_applied || clock_ms() < migration->drop_at)
        return;
    if (released_drop_tables(host->store.database) != SYMPHONY_OK) {
        log_line("cannot drop the rows of format 1: %s", failure_text());
        migration->drop_at = clock_ms() + RETRY_MS;
        return;
    }
    start_over(migration);
    migration->has_tables = false;
    log_line("the store is migrated to format 2; make a new backup");
    audit_event(host->audit, "migrate", status.rows);
}

bool migration_step(struct migration *migration, struct run *run)
{
    struct word words[PARTIES];

    exchange_words(migration, run, words);

    bool works = run->status == SYMPHONY_OK && follow_words(migration, words);
    if (works && !migration->has_tables)
        add_tables(migration, run);
    if (works)
        work(migration, run, who_says(words, SAYS_SETTLING | SAYS_AGAIN));
    run_end(run);
    if (migration->has_tables)
        drop_tables_when_due(migration);
    return works && run->status == SYMPHONY_OK && migration->stage < STAGE_FOUNDING;
}

symphony_status migration_is_over(struct migration *migration)
{
    if (!migration || is_founded(migration))
        return SYMPHONY_OK;
    pthread_mutex_lock(&migration->lock);
    symphony_status status =
        *migration->news ? fail(SYMPHONY_E_UNAVAILABLE, "%s", migration->news) : SYMPHONY_OK;
    pthread_mutex_unlock(&migration->lock);
    return status;
}

/* A host that is restored beside two that have migrated takes their table with no attempt. */
static symphony_status look_at_store(struct migration *migration)
{
    struct store *store = &migration->host->store;

    TRY(released_tables_exist(store->database, &migration->has_tables));
    if (!migration->has_tables || is_founded(migration))
        return SYMPHONY_OK;
    if (released_carry_tries(store) != SYMPHONY_OK)
        log_line("cannot carry over the counts of wrong PINs yet: %s", failure_text());
    tell_progress(migration);
    return SYMPHONY_OK;
}

symphony_status migration_open(struct host *host, struct migration **migration)
{
    *migration = NULL;
    if (!migration_is_possible(host) && store_has_released_rows(&host->store))
        return fail(SYMPHONY_E_CONFIG,
                    "the store %s has keys in format 1, which only its own three parties "
                    "can migrate: take all but [party 0] to [party 2] out of mpcd.conf",
                    database_path(host->store.database));
    if (!(*migration = malloc(sizeof **migration)))
        return out_of_memory();
    **migration = (struct migration){host, .lock = PTHREAD_MUTEX_INITIALIZER};
    return look_at_store(*migration);
}

void migration_close(struct migration *migration)
{
    if (migration)
        start_over(migration);
    free(migration);
}
