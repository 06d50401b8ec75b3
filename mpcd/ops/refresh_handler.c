/* OPERATION_REFRESH: new shares for the next object, be it a key, a deleted key or a PIN. After the
 * last, each party rids itself of all that could still open the old ones. */
#include "mpcd/ops/handlers.h"
#include "mpcd/ops/keep.h"
#include "mpcd/store/store_write.h"

static bool is_past_the_last(const struct task *task)
{
    return task->record.object.revision == 0;
}

static symphony_status admit_refresh(struct batch *batch, struct task *task, struct reader *header)
{
    struct span after = get_span(header, ID_BYTES);

    task->only_looks = get_u8(header) != 0;

    TRY(header_done(header));
    TRY(caller_may_in(&task->caller, RIGHT_REFRESH, NULL, NULL));

    symphony_status status = store_next_shared(&batch->host->store, after.bytes, &task->record);
    TRY(status == SYMPHONY_E_NO_KEY ? SYMPHONY_OK : status);
    return task->only_looks ? SYMPHONY_OK : task_concerns(task, &task->record.object);
}

static symphony_status finish_refresh(struct batch *batch, struct task *task,
                                      const uint8_t *verdicts)
{
    struct host *host = batch->host;

    (void)verdicts;
    put_bytes(&task->public_part, task->record.object.id, ID_BYTES);
    if (task->only_looks)
        return SYMPHONY_OK;
    if (!is_past_the_last(task))
        return store_record(batch, task);
    TRY(store_replace_secret(&host->store));
    TRY(voucher_keys_advance(&host->voucher_keys, &host->store));
    return store_compact(&host->store);
}

const struct handler REFRESH_HANDLER = {"refresh", admit_refresh, .finish = finish_refresh};
