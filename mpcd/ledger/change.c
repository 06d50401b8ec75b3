#include "mpcd/ledger/change.h"

#include <string.h>

#include "mpcd/base/log.h"
#include "mpcd/ledger/settle.h"
#include "mpcd/store/database_care.h"

#define UNSURE "`symphony key list` will show whether the change was made"

/* `failed` is what settle() returned. */
static symphony_status why_not_stored(struct host *host, unsigned self, unsigned failed)
{
    if (failed >> self & 1) {
        TRY(database_condition(host->store.database));
        return fail(SYMPHONY_E_SYSTEM, "it could not store the change; its log may say why");
    }
    for (unsigned party = 0; party < PARTIES; party++)
        if (failed >> party & 1)
            return fail(SYMPHONY_E_SYSTEM,
                        "party %u could not store the change, and `mpcctl status` there says why",
                        party);
    return fail(SYMPHONY_E_SYSTEM, "the daemons do not agree on the change yet");
}

/* Three rounds. */
static symphony_status commit_change(struct run *run, struct host *host,
                                     const struct record *record)
{
    struct store *store = &host->store;
    enum change_state state = CHANGE_RENOUNCED;
    struct open_changes open;
    unsigned failed = 0;

    /* A party that cannot prepare goes on all the same, so that the others renounce. */
    TRY(run_status(run));
    if (store_prepare(store, record) != SYMPHONY_OK) {
        log_line("%s", failure_text());
        failed = 1U << run->party;
    }

    /* Nobody can be using an object that is new. */
    bool replaces = record->object.revision > 1;
    if (replaces)
        versions_lock(host, run->party, VERSIONS_CHANGE);
    failed |= settle(run, store);
    if (replaces)
        versions_unlock(host, run->party);

    if (run_status(run) != SYMPHONY_OK)
        return fail(run->status, "%s; " UNSURE, failure_text());
    TRY(store_change_state(store, run->id, &state));

    /* While it is open, one peer's lie and another's lost disk could still undo it. */
    TRY(store_open_changes(store, &open));
    if (state != CHANGE_COMMITTED || memcmp(open.ids[0], run->id, ID_BYTES) == 0) {
        why_not_stored(host, run->party, failed);
        return fail(SYMPHONY_E_SYSTEM, "%s; " UNSURE, failure_text());
    }
    return SYMPHONY_OK;
}

/* One round. Each party gets a commitment to the share that it lacks, from both holders. */
static void exchange_commitments(struct run *run, struct record *record)
{
    struct secret salts = secret_random(run, SALT_BYTES);
    uint8_t ours[SIDES][DIGEST_BYTES], confirmation[DIGEST_BYTES];

    for (unsigned side = 0; side < SIDES; side++) {
        memcpy(record->salts[side], salts.share[side], SALT_BYTES);
        commit_to_share(ours[side], record, side);
    }
    swap(run, STEP_COMMITMENTS, (const uint8_t *[]){ours[NEXT], ours[PREVIOUS]},
         (uint8_t *[]){record->commitment, confirmation}, DIGEST_BYTES);
    if (memcmp(record->commitment, confirmation, DIGEST_BYTES) != 0)
        run_caught(run, "the two holders of a share committed to different values");
}

void give_new_id(const struct run *run, struct object *object)
{
    uint8_t id[DIGEST_BYTES];

    digest_of(id, "symphony object id", (struct span){run->id, ID_BYTES});
    memcpy(object->id, id, ID_BYTES);
    object->state = OBJECT_LIVE;
    object->revision = object->value_revision = 0;
}

static symphony_status renew(struct run *run, struct record *record)
{
    TRY(object_is_known(&record->object));
    switch (object_type(&record->object)->renewal) {
    case RENEW_BY_XOR:
        secret_renew(run, record_value(record));
        return SYMPHONY_OK;
    }
    return fail(SYMPHONY_E_USAGE, "'%s' has no way to get new shares", record->object.name);
}

/* Every version has shares of its own, so a copy does not keep alive those that a refresh ends. */
symphony_status commit_version(struct run *run, struct host *host, struct record *record)
{
    memcpy(record->object.run, run->id, ID_BYTES);
    record->object.revision++;
    TRY(renew(run, record));
    exchange_commitments(run, record);
    return commit_change(run, host, record);
}

symphony_status commit_end(struct run *run, struct host *host, struct record *record)
{
    /* A last version stays, so that a party that missed the end can be told of it. */
    struct record *trace = scratch_zeros(run, sizeof *trace);
    memcpy(trace->object.id, record->object.id, ID_BYTES);
    memcpy(trace->object.run, run->id, ID_BYTES);
    trace->object.state = OBJECT_GONE;
    trace->object.revision = record->object.revision + 1;
    exchange_commitments(run, trace);
    TRY(commit_change(run, host, trace));
    if (store_scrub(&host->store) != SYMPHONY_OK)
        return fail(
            SYMPHONY_E_SYSTEM,
            "'%s' is destroyed, but its shares are still in this party's files: %s; they go "
            "by themselves when that ends",
            record->object.name, failure_text());
    return SYMPHONY_OK;
}
