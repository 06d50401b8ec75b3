#include "mpcd/service/change.h"

#include <string.h>

#include "mpcd/service/log.h"
#include "mpcd/service/settle.h"

#define UNSURE "`symphony key list` will show whether the change was made"

/* Three rounds. Makes `record`, or with NULL nothing, the current version of the task's object. */
static symphony_status commit_change(struct batch *batch, struct task *task,
                                     const struct record *record)
{
    struct abb *abb = batch->abb;
    struct store *store = &batch->party->store;
    enum change_state state = CHANGE_RENOUNCED;
    char why_not[FAILURE_TEXT_BYTES] = "another daemon could not store the change";

    /* A party that cannot prepare goes on all the same, so that the others renounce. */
    TRY(abb_status(abb));
    if (store_prepare(store, abb->run, task->record.object.id, record) != SYMPHONY_OK) {
        log_line("%s", failure_text());
        snprintf(why_not, sizeof why_not, "%s", failure_text());
    }
    settle(abb, store);
    if (abb_status(abb) != SYMPHONY_OK)
        return fail(abb->status, "%s; " UNSURE, failure_text());
    TRY(store_change_state(store, abb->run, &state));
    if (state != CHANGE_COMMITTED)
        return fail(SYMPHONY_E_SYSTEM, "%s; " UNSURE, why_not);
    return SYMPHONY_OK;
}

static void commit_to_share(uint8_t commitment[DIGEST_BYTES], const struct record *record,
                            unsigned side)
{
    struct digest digest;

    digest_begin(&digest, "symphony share commitment");
    digest_add(&digest, record->salts[side], SALT_BYTES);
    digest_add(&digest, record->object.id, ID_BYTES);
    digest_add(&digest, record->object.run, ID_BYTES);
    digest_add(&digest, record->shares[side], record->object.rules.bytes);
    digest_end(&digest, commitment, DIGEST_BYTES);
}

/* One round. Each party gets a commitment to the share that it lacks from both holders, who alone
 * know its salt, so the commitment tells it nothing even about a one-byte key. */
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
}

symphony_status keep_record(struct batch *batch, struct task *task)
{
    struct record *record = &task->record;

    memcpy(record->object.run, batch->abb->run, ID_BYTES);
    put_object(&task->public_part, &record->object);
    if (is_temporary(&record->object))
        return lease_put(batch->party->leases, task->request->lease, record->object.id, record,
                         sizeof *record);
    exchange_commitments(batch->abb, record);
    return commit_change(batch, task, record);
}

symphony_status destroy_record(struct batch *batch, struct task *task)
{
    struct record *record = &task->record;

    if (!is_temporary(&record->object))
        return commit_change(batch, task, NULL);
    lease_get(batch->party->leases, task->request->lease, record->object.id, LEASE_DESTROY, record,
              sizeof *record);
    return SYMPHONY_OK;
}
