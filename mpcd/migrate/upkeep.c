#include "mpcd/ledger/upkeep.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "mpcd/base/log.h"
#include "mpcd/ledger/settle.h"
#include "mpcd/store/database_care.h"

#define PASS_INTERVAL_MS ((int64_t)24 * 60 * 60 * 1000)
#define PURGE_RETRY_MS ((int64_t)60 * 60 * 1000)

/* One party's word is enough for each. */
enum { WANTS_SETTLING = 1, WANTS_PASS = 2, HALTED = 4 };

void upkeep_begin(struct upkeep *upkeep)
{
    upkeep->mending = (struct mending){0};
    upkeep->comparing = true;
    upkeep->compared = false;
}

/* One round, which begins the run. */
static uint8_t pool_wishes(struct upkeep *upkeep, struct host *host, struct run *run)
{
    struct open_changes changes;
    uint8_t ours = 0, theirs[SIDES];

    run_fail(run, store_open_changes(&host->store, &changes));
    ours |= changes.count > 0 ? WANTS_SETTLING : 0;
    ours |= host->store.damaged || clock_ms() >= upkeep->next_pass ? WANTS_PASS : 0;
    ours |= alarms_count(&host->alarms) >= ALARMS_TO_HALT ? HALTED : 0;
    ours |= database_is_damaged(host->store.database) ? HALTED : 0; /* a survey would fail */
    run_begin(run, (const uint8_t *[]){&ours, &ours},
              (uint8_t *[]){&theirs[PREVIOUS], &theirs[NEXT]}, 1);
    return ours | theirs[PREVIOUS] | theirs[NEXT];
}

static struct object_name name_of_object(struct run *run, struct store *store, const uint8_t *id)
{
    struct record *record = scratch(run, sizeof *record);
    const struct object *object = &record->object;
    struct object_name name;
    char hex[2 * ID_BYTES + 1];

    sodium_bin2hex(hex, sizeof hex, id, ID_BYTES);
    if (store_get_any(store, id, record) == SYMPHONY_OK && object->state != OBJECT_GONE)
        snprintf(name.text, sizeof name.text, "%s %s/%s", hex, object->token, object->name);
    else
        snprintf(name.text, sizeof name.text, "%s", hex);
    return name;
}

static void name_unmatched(struct upkeep *upkeep, struct host *host, struct run *run)
{
    const struct mending *mending = &upkeep->mending;
    struct object_name names[MAX_NAMED] = {0};

    for (size_t i = 0; i < min_size(mending->unmatched, MAX_NAMED); i++) {
        names[i] = name_of_object(run, &host->store, mending->unmatched_ids[i]);
        log_line("the stores differ on %s", names[i].text);
    }
    pthread_mutex_lock(&upkeep->names_lock);
    memcpy(upkeep->names, names, sizeof names);
    pthread_mutex_unlock(&upkeep->names_lock);
}

void upkeep_unmatched_names(struct upkeep *upkeep, struct object_name names[MAX_NAMED])
{
    pthread_mutex_lock(&upkeep->names_lock);
    memcpy(names, upkeep->names, sizeof upkeep->names);
    pthread_mutex_unlock(&upkeep->names_lock);
}

static void end_pass(struct upkeep *upkeep, struct host *host, struct run *run)
{
    const struct mending *mending = &upkeep->mending;

    if (mending->repaired > 0) {
        log_line("the store lacked the latest version of %" PRIu64
                 " objects, which the peers have given it",
                 mending->repaired);
        audit_event(host->audit, "repair", mending->repaired);
    }
    if (mending->unmatched > 0)
        log_line("the three stores differ on %" PRIu64
                 " objects, which cannot be used; see 'Restore' in the operator's guide",
                 mending->unmatched);
    else if (store_drop_damaged(&host->store) != SYMPHONY_OK)
        log_line("%s", failure_text());
    name_unmatched(upkeep, host, run);
    upkeep->repaired += mending->repaired;
    upkeep->unmatched = mending->unmatched;
    upkeep->next_pass = clock_ms() + PASS_INTERVAL_MS;
    upkeep->compared = true;
    upkeep->comparing = false;
}

/* Whoever has a peer's identity can ask for that peer's shares,
 * so this is never done in silence. */
static void compare_some(struct upkeep *upkeep, struct host *host, struct run *run)
{
    uint64_t before = upkeep->mending.given;

    mend(run, &host->store, &upkeep->mending);

    uint64_t given = upkeep->mending.given - before;
    if (given > 0) {
        log_line("a peer lacked %" PRIu64 " of its shares, and was sent them; ask its operator why",
                 given);
        audit_event(host->audit, "give-shares", given);
        upkeep->given += given;
    }
}

static void try_disk_again(struct upkeep *upkeep, struct store *store)
{
    if (database_try_disk(store->database) != SYMPHONY_OK)
        return;
    log_line("the store can be written again");
    if (upkeep->unmatched > 0)
        upkeep->next_pass = 0; /* it may have refused a repair */
}

void upkeep_run(struct upkeep *upkeep, struct host *host, struct run *run)
{
    uint8_t wishes = pool_wishes(upkeep, host, run);
    unsigned failed = wishes & WANTS_SETTLING ? settle(run, &host->store) : 0;

    if (database_disk_fails(host->store.database) && !(failed >> run->party & 1))
        try_disk_again(upkeep, &host->store);
    if ((wishes & WANTS_PASS) && !upkeep->comparing) {
        host->store.damaged = false;
        upkeep_begin(upkeep);
    }

    /* Rule 12 holds for shares that go to a peer, too. The pass begins again after the halt. */
    if ((wishes & HALTED) && upkeep->comparing) {
        upkeep->comparing = false;
        upkeep->next_pass = 0;
    }
    if (upkeep->comparing)
        compare_some(upkeep, host, run);
    if (upkeep->comparing && upkeep->mending.done && run->status == SYMPHONY_OK)
        end_pass(upkeep, host, run);
    run_end(run);
}

bool upkeep_find_purge(struct upkeep *upkeep, struct host *host, uint8_t id[ID_BYTES])
{
    struct store *store = &host->store;
    bool sweeping = !sodium_is_zero(upkeep->last_purge, ID_BYTES);

    if (clock_ms() < upkeep->next_sweep)
        return false;
    if (store_next_expired(store, host->grace_seconds, upkeep->last_purge, id)) {
        memcpy(upkeep->last_purge, id, ID_BYTES);
        return true;
    }

    /* What a sweep leaves was refused by a peer, whose grace may be longer. */
    memset(upkeep->last_purge, 0, ID_BYTES);
    if (sweeping && store_next_expired(store, host->grace_seconds, upkeep->last_purge, id))
        upkeep->next_sweep = clock_ms() + PURGE_RETRY_MS;
    return false;
}
