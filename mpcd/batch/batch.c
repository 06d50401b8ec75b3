#include "mpcd/batch/batch.h"

#include <string.h>

#include "mpcd/batch/account.h"
#include "mpcd/batch/agreement.h"
#include "mpcd/binary/one_hot.h"

/* This daemon's own decision on a request, whatever the proposer thought of it. */
static symphony_status admit(struct batch *batch, struct task *task, enum lane_kind kind,
                             struct batch_room *room)
{
    const struct request *request = task->request;
    struct reader header = reader_of(request->view.header);
    size_t operation = get_u8(&header);

    TRY(alarms_allow_work(&batch->host->alarms));
    if (!batch->audits)
        return fail(SYMPHONY_E_SYSTEM, "it could not write its audit log; try again");
    if (operation >= OPERATION_LIMIT || !batch->operations->handlers[operation])
        return fail(SYMPHONY_E_USAGE, "it does not know operation %zu; upgrade it", operation);
    if (request->extent.cost > MAX_STEP_COST)
        return fail(SYMPHONY_E_USAGE, "the request is larger than one step may be");
    if (request->view.input_bytes > max_size(request->extent.input, SYMPHONY_MAX_KEY_BYTES))
        return fail(SYMPHONY_E_USAGE, "the request has more input than its header asks for");
    if (request->kind != kind || !batch_room_take(room, request->extent.cost))
        return fail(SYMPHONY_E_MISMATCH,
                    "the request does not fit the batch that party 0 proposed");

    digest_begin(&task->subject, "symphony subject");
    digest_add(&task->subject, request->client, PUBLIC_KEY_BYTES);
    digest_add(&task->subject, request->lease.process, ID_BYTES);
    digest_add(&task->subject, request->view.header.bytes, request->view.header.length);
    digest_add(&task->subject, &request->view.input_bytes, sizeof request->view.input_bytes);

    task->input = secret_zeros(batch->run, request->view.input_bytes);
    for (unsigned side = 0; side < SIDES; side++)
        request_expand(&request->view, batch->run->party, side, task->input.share[side]);
    task->caller =
        (struct caller){batch->host, request->client, request->lease, request->view.pass};
    task->handler = batch->operations->handlers[operation];
    if (task->handler->parse)
        TRY(task->handler->parse(batch, task, &header));
    TRY(task_charge(batch, task));
    return task->handler->admit(batch, task, &header);
}

static void evaluate(struct batch *batch)
{
    batch->operations->evaluate_together(batch);
    FOR_EACH_LIVE (task, batch)
        if (task->handler->evaluate)
            task->handler->evaluate(batch, task);
}

/* Rule 8. One round, if there are any. Returns those of all tasks in a row. */
static const uint8_t *open_verdicts(struct batch *batch)
{
    size_t count = 0;

    FOR_EACH_LIVE (task, batch)
        count += task->verdicts.length;

    struct secret all = secret_zeros(batch->run, count), rest = all;
    FOR_EACH_LIVE (task, batch)
        secret_copy(secret_take(&rest, task->verdicts.length), task->verdicts);
    return count > 0 ? output(batch->run, all) : (const uint8_t *)"";
}

static symphony_status answer(struct batch *batch, struct task *task, const uint8_t *verdicts)
{
    const struct span shares[SIDES] = {{task->output.share[PREVIOUS], task->output.length},
                                       {task->output.share[NEXT], task->output.length}};

    for (size_t i = 0; i < task->verdicts.length; i++)
        task->wrong += verdicts[i] == 0;
    if (task->handler->finish)
        TRY(task->handler->finish(batch, task, verdicts));
    if (task->public_part.failed || task->voucher.failed)
        return out_of_memory();
    reply_result(&task->request->reply, task->request->view.id, buffer_span(&task->public_part),
                 shares, buffer_span(&task->voucher));
    task->live = false;
    return SYMPHONY_OK;
}

/* Rule 1: the one way out. No output leaves and no state is kept except below this check. */
static void release(struct batch *batch)
{
    if (verify(batch->run) != SYMPHONY_OK)
        return;

    const uint8_t *verdicts = open_verdicts(batch);
    if (batch->run->status != SYMPHONY_OK)
        return;
    FOR_EACH_LIVE (task, batch) {
        symphony_status status = answer(batch, task, verdicts);
        if (status != SYMPHONY_OK)
            task_refuse(task, status);
        verdicts += task->verdicts.length;
    }
}

symphony_status batch_run(const struct operations *operations, struct host *host, struct run *run,
                          enum lane_kind kind, const struct proposal *proposal,
                          struct request *const *requests)
{
    struct batch batch = {operations, .host = host, .run = run, .count = proposal->count};
    struct batch_room room = batch_room_of(kind);
    bool fills = proposal->chore == CHORE_FILL_POOL, has_work = fills;

    versions_lock(host, run->party, VERSIONS_READ);
    batch.audits = !audit_totals(host->audit).failing;
    batch.epoch = cache_epoch(host->store.cache);
    batch.tasks = scratch_zeros(run, batch.count * sizeof *batch.tasks);
    batch.keys = scratch_zeros(run, batch.count * sizeof *batch.keys);
    for (size_t i = 0; i < batch.count; i++) {
        struct task *task = &batch.tasks[i];

        task->request = requests[i];
        task->live = requests[i] != NULL;

        symphony_status status = task->live ? admit(&batch, task, kind, &room) : SYMPHONY_OK;
        if (status != SYMPHONY_OK)
            task_refuse(task, status);
    }

    agree(&batch, proposal);
    versions_unlock(host, run->party);
    FOR_EACH_LIVE (task, &batch)
        has_work = true;
    if (has_work && run->status == SYMPHONY_OK) {
        if (fills)
            pool_fill(run, pool_width(run) + 1);
        evaluate(&batch);
        release(&batch);
    }

    /* Rule 12: after a failure, whatever is left gets the failure and nothing else. */
    if (run_status(run) == SYMPHONY_E_CHEATED)
        alarms_raise(&host->alarms);
    FOR_EACH_LIVE (task, &batch)
        task_refuse(task, run_status(run));
    account_for(&batch);
    for (size_t i = 0; i < batch.count; i++) {
        buffer_free(&batch.tasks[i].public_part);
        buffer_free(&batch.tasks[i].voucher);
    }
    run_end(run);
    return run_status(run);
}
