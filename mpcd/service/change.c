#include "mpcd/service/change.h"

#include <string.h>

#include "mpcd/service/database_care.h"
#include "mpcd/service/log.h"
#include "mpcd/service/settle.h"

#define UNSURE "`symphony key list` will show whether the change was made"

/* `failed` is what settle() returned. */
static symphony_status why_not_stored(const struct batch *batch, unsigned failed)
{
    unsigned self = batch->party->index;

    if (failed >> self & 1) {
        TRY(database_condition(batch->party->store.database));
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
static symphony_status commit_change(struct batch *batch, const struct record *record)
{
    struct abb *abb = batch->abb;
    struct store *store = &batch->party->store;
    enum change_state state = CHANGE_RENOUNCED;
    struct open_changes open;
    unsigned failed = 0;

    /* A party that cannot prepare goes on all the same, so that the others renounce. */
    TRY(abb_status(abb));
    if (store_prepare(store, record) != SYMPHONY_OK) {
        log_line("%s", failure_text());
        failed = 1U << abb->party;
    }

    /* Nobody can be using an object that is new. */
    bool replaces = record->object.revision > 1;
    if (replaces)
        versions_lock(batch->party, VERSIONS_CHANGE);
    failed |= settle(abb, store);
    if (replaces)
        versions_unlock(batch->party);

    if (abb_status(abb) != SYMPHONY_OK)
        return fail(abb->status, "%s; " UNSURE, failure_text());
    TRY(store_change_state(store, abb->run, &state));

    /* While it is open, one peer's lie and another's lost disk could still undo it. */
    TRY(store_open_changes(store, &open));
    if (state != CHANGE_COMMITTED || memcmp(open.ids[0], abb->run, ID_BYTES) == 0) {
        why_not_stored(batch, failed);
        return fail(SYMPHONY_E_SYSTEM, "%s; " UNSURE, failure_text());
    }
    return SYMPHONY_OK;
}

/* One round. Each party gets a commitment to the share that it lacks, from both holders. */
static void exchange_commitments(struct abb *abb, struct record *record)
{
    struct secret salts = secret_random(abb, SALT_BYTES);
    uint8_t ours[SIDES][DIGEST_BYTES], confirmation[DIGEST_BYTES];

    for (unsigned side = 0; side < SIDES; side++) {
        memcpy(record->salts[side], salts.share[side], SALT_BYTES);
        commit_to_share(ours[side], record, side);
    }
    swap(abb, STEP_COMMITMENTS, (const uint8_t *[]){ours[NEXT], ours[PREVIOUS]},
         (uint8_t *[]){record->commitment, confirmation}, DIGEST_BYTES);
    if (memcmp(record->commitment, confirmation, DIGEST_BYTES) != 0)
        abb_caught(abb, "the two holders of a share committed to different values");
}

void give_new_id(const struct abb *abb, struct object *object)
{
    uint8_t id[DIGEST_BYTES];

    digest_of(id, "symphony object id", (struct span){abb->run, ID_BYTES});
    memcpy(object->id, id, ID_BYTES);
    object->state = OBJECT_LIVE;
    object->revision = object->value_revision = 0;
}

static symphony_status renew(struct abb *abb, struct record *record)
{
    TRY(object_is_known(&record->object));
    switch (object_type(&record->object)->renewal) {
    case RENEW_BY_XOR:
        secret_renew(abb, record_value(record));
        return SYMPHONY_OK;
    }
    return fail(SYMPHONY_E_USAGE, "'%s' has no way to get new shares", record->object.name);
}

/* Every version has shares of its own, so a copy does not keep alive those that a refresh ends. */
symphony_status store_record(struct batch *batch, struct task *task)
{
    struct record *record = &task->record;

    memcpy(record->object.run, batch->abb->run, ID_BYTES);
    record->object.revision++;
    TRY(renew(batch->abb, record));
    exchange_commitments(batch->abb, record);
    return commit_change(batch, record);
}

symphony_status keep_record(struct batch *batch, struct task *task)
{
    struct record *record = &task->record;

    memcpy(record->object.run, batch->abb->run, ID_BYTES);
    TRY(is_temporary(&record->object) ? lease_put(batch->party->leases, task->request->lease,
                                                  record->object.id, record, sizeof *record)
                                      : store_record(batch, task));
    put_object(&task->public_part, &record->object);
    return SYMPHONY_OK;
}

symphony_status destroy_record(struct batch *batch, struct task *task)
{
    struct record *record = &task->record;

    if (is_temporary(&record->object)) {
        lease_get(batch->party->leases, task->request->lease, record->object.id, LEASE_DESTROY,
                  record, sizeof *record);
        return SYMPHONY_OK;
    }

    /* A last version stays, so that a party that missed the end can be told of it. */
    struct record *trace = scratch_zeros(batch->abb, sizeof *trace);
    memcpy(trace->object.id, record->object.id, ID_BYTES);
    memcpy(trace->object.run, batch->abb->run, ID_BYTES);
    trace->object.state = OBJECT_GONE;
    trace->object.revision = record->object.revision + 1;
    exchange_commitments(batch->abb, trace);
    TRY(commit_change(batch, trace));
    if (store_scrub(&batch->party->store) != SYMPHONY_OK)
        return fail(
            SYMPHONY_E_SYSTEM,
            "'%s' is destroyed, but its shares are still in this party's files: %s; they go "
            "by themselves when that ends",
            record->object.name, failure_text());
    return SYMPHONY_OK;
}
