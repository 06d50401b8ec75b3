#include "mpcd/service/batch.h"

#include <string.h>

#include "mpcd/abb/check.h"
#include "mpcd/abb/one_hot.h"
#include "mpcd/service/task.h"

static const struct handler *const HANDLERS[] = {
    [OPERATION_CREATE] = &CREATE_HANDLER, [OPERATION_FIND] = &FIND_HANDLER,
    [OPERATION_LIST] = &LIST_HANDLER,     [OPERATION_DELETE] = &DELETE_HANDLER,
    [OPERATION_CIPHER] = &CIPHER_HANDLER,
};

#define FOR_EACH_LIVE(task, batch)                                                                 \
    for (struct task *task = (batch)->tasks; task < (batch)->tasks + (batch)->count; task++)       \
        if (task->live)

/* This daemon's own decision on a request, whatever the proposer thought of it. */
static symphony_status admit(struct batch *batch, struct task *task, enum lane_kind kind,
                             struct batch_room *room)
{
    const struct request *request = task->request;
    struct reader header = reader_of(request->view.header);
    size_t operation = get_u8(&header);

    TRY(alarms_allow_work(&batch->party->alarms));
    if (operation >= COUNT_OF(HANDLERS) || !HANDLERS[operation])
        return fail(SYMPHONY_E_USAGE, "it does not know operation %zu; upgrade it", operation);
    if (request->cost > MAX_STEP_BLOCKS)
        return fail(SYMPHONY_E_USAGE, "the request is larger than one step may be");
    if (request->kind != kind || !batch_room_take(room, request))
        return fail(SYMPHONY_E_MISMATCH,
                    "the request does not fit the batch that party 0 proposed");

    digest_begin(&task->subject, "symphony subject");
    digest_add(&task->subject, request->client, PUBLIC_KEY_BYTES);
    digest_add(&task->subject, request->view.header.bytes, request->view.header.length);
    digest_add(&task->subject, &request->view.input_bytes, sizeof request->view.input_bytes);

    task->input = secret_zeros(batch->abb, request->view.input_bytes);
    for (unsigned side = 0; side < SIDES; side++)
        request_expand(&request->view, batch->party->index, side, task->input.share[side]);
    task->handler = HANDLERS[operation];
    return task->handler->admit(batch, task, &header);
}

static void prepare_wanted_keys(struct batch *batch)
{
    struct key_use **unprepared = scratch(batch->abb, batch->key_count * sizeof(struct key_use *));
    size_t count = 0;

    FOR_EACH_LIVE (task, batch)
        if (task->key)
            task->key->wanted = true;
    for (struct batch_key *key = batch->keys; key < batch->keys + batch->key_count; key++) {
        key->rebuild =
            key->wanted && (key->rebuild || sodium_is_zero(key->use.prepared->run, ID_BYTES));
        if (key->rebuild)
            unprepared[count++] = &key->use;
    }
    prepare_keys(batch->abb, unprepared, count);
}

/* Returns the verdicts of all jobs, in order and still shared. */
static struct secret evaluate(struct batch *batch)
{
    size_t count = 0, judged = 0;

    FOR_EACH_LIVE (task, batch)
        count += task->job_count;

    struct job *jobs = scratch(batch->abb, count * sizeof *jobs), *job = jobs;
    struct secret verdicts = secret_zeros(batch->abb, count);
    FOR_EACH_LIVE (task, batch) {
        for (size_t i = 0; i < task->job_count; i++, job++) {
            *job = task->jobs[i];
            job->verdict = secret_part(verdicts, judged, job->piece.unpad);
            judged += job->verdict.length;
        }
    }

    prepare_wanted_keys(batch);
    evaluate_jobs(batch->abb, jobs, count);
    FOR_EACH_LIVE (task, batch)
        if (task->handler->evaluate)
            task->handler->evaluate(batch, task);
    return secret_part(verdicts, 0, judged);
}

/* Rule 8: the output of a job goes out only with a good verdict. Returns the verdicts left over. */
static const uint8_t *withhold_outputs(struct task *task, const uint8_t *verdict)
{
    for (const struct job *job = task->jobs; job < task->jobs + task->job_count; job++) {
        if (!job->piece.unpad)
            continue;
        if (*verdict == 0)
            secret_wipe(job->output);
        put_u8(&task->public_part, *verdict++);
    }
    return verdict;
}

static void answer(struct task *task)
{
    const struct span shares[SIDES] = {{task->output.share[PREVIOUS], task->output.length},
                                       {task->output.share[NEXT], task->output.length}};

    if (task->public_part.failed) {
        task_refuse(task, out_of_memory());
        return;
    }
    reply_result(&task->request->reply, task->request->view.id, buffer_span(&task->public_part),
                 shares);
    task->live = false;
}

/* Rule 1: the one way out. No output leaves and no state is kept except below this check. */
static void release(struct batch *batch, struct secret verdicts)
{
    struct abb *abb = batch->abb;

    if (verify(abb) != SYMPHONY_OK)
        return;

    const uint8_t *verdict = verdicts.length > 0 ? output(abb, verdicts) : (const uint8_t *)"";
    if (abb->status != SYMPHONY_OK)
        return;

    for (const struct batch_key *key = batch->keys; key < batch->keys + batch->key_count; key++)
        if (key->rebuild)
            cache_put(batch->party->store.cache, batch->epoch, &key->cached, key->use.prepared,
                      sizeof *key->use.prepared);
    FOR_EACH_LIVE (task, batch) {
        verdict = withhold_outputs(task, verdict);

        symphony_status status =
            task->handler->finish ? task->handler->finish(batch, task) : SYMPHONY_OK;
        if (status == SYMPHONY_OK)
            answer(task);
        else
            task_refuse(task, status);
    }
}

symphony_status batch_run(struct party *party, struct abb *abb, enum lane_kind kind,
                          const struct proposal *proposal, struct request *const *requests)
{
    struct batch batch = {.party = party, .abb = abb, .count = proposal->count};
    struct batch_room room = batch_room_of(kind);
    bool has_work = proposal->fill_pool;

    batch.epoch = cache_epoch(party->store.cache);
    batch.tasks = scratch_zeros(abb, batch.count * sizeof *batch.tasks);
    batch.keys = scratch_zeros(abb, batch.count * sizeof *batch.keys);
    for (size_t i = 0; i < batch.count; i++) {
        struct task *task = &batch.tasks[i];

        task->request = requests[i];
        task->live = requests[i] != NULL;

        symphony_status status = task->live ? admit(&batch, task, kind, &room) : SYMPHONY_OK;
        if (status != SYMPHONY_OK)
            task_refuse(task, status);
    }

    agree(&batch, proposal);
    FOR_EACH_LIVE (task, &batch)
        has_work = true;
    if (has_work && abb->status == SYMPHONY_OK) {
        if (proposal->fill_pool)
            pool_fill(abb, abb->pool.width + 1);
        release(&batch, evaluate(&batch));
    }

    /* Rule 12: after a failure, whatever is left gets the failure and nothing else. */
    if (abb_status(abb) == SYMPHONY_E_CHEATED)
        alarms_raise(&party->alarms);
    FOR_EACH_LIVE (task, &batch)
        task_refuse(task, abb_status(abb));
    for (size_t i = 0; i < batch.count; i++)
        buffer_free(&batch.tasks[i].public_part);
    abb_end(abb);
    return abb_status(abb);
}
