/* OPERATION_REFRESH: new shares for the next object, be it a key, a deleted key or a PIN. After the
 * last, each party rids itself of all that could still open the old ones. */
#include "mpcd/service/change.h"
#include "mpcd/service/store_write.h"

static bool is_past_the_last(const struct task *task)
{
    return task->record.object.revision == 0;
}

static symphony_status admit_refresh(struct batch *batch, struct task *task, struct reader *header)
{
    struct span after = get_span(header, ID_BYTES);

    task->only_looks = get_u8(header) != 0;

    TRY(header_done(header));
    TRY(task_may_in(batch, task, RIGHT_REFRESH, NULL, NULL));

    symphony_status status = store_next_shared(&batch->party->store, after.bytes, &task->record);
    TRY(status == SYMPHONY_E_NO_KEY ? SYMPHONY_OK : status);
    return task->only_looks ? SYMPHONY_OK : task_concerns(task, &task->record.object);
}

static symphony_status finish_refresh(struct batch *batch, struct task *task,
                                      const uint8_t *verdicts)
{
    struct party *party = batch->party;

    (void)verdicts;
    put_bytes(&task->public_part, task->record.object.id, ID_BYTES);
    if (task->only_looks)
        return SYMPHONY_OK;
    if (!is_past_the_last(task))
        return store_record(batch, task);
    TRY(store_replace_secret(&party->store));
    TRY(voucher_keys_advance(&party->voucher_keys, &party->store));
    return store_compact(&party->store);
}

const struct handler REFRESH_HANDLER = {"refresh", admit_refresh, .finish = finish_refresh};
