#include "mpcd/service/task.h"

void task_refuse(struct task *task, symphony_status status)
{
    reply_refusal(&task->request->reply, task->request->view.id, status);
    task->live = false;
}

symphony_status header_done(const struct reader *reader)
{
    if (!reader_done(reader))
        return fail(SYMPHONY_E_USAGE, "the request is malformed, or newer than this daemon");
    return SYMPHONY_OK;
}

symphony_status task_may(const struct batch *batch, const struct task *task, enum right rights,
                         const struct object *object)
{
    return policy_allows(batch->party->policy, task->request->client, rights, object->token,
                         object->name);
}

symphony_status task_concerns(struct task *task, const struct object *object)
{
    struct buffer encoded = {0};

    put_object(&encoded, object);
    digest_add(&task->subject, encoded.bytes, encoded.length);

    symphony_status status = encoded.failed ? out_of_memory() : SYMPHONY_OK;
    buffer_free(&encoded);
    return status;
}

symphony_status task_load(struct batch *batch, struct task *task, const uint8_t id[ID_BYTES],
                          enum right rights, struct record *record)
{
    if (!lease_get(batch->party->leases, task->request->lease, id, LEASE_READ, record,
                   sizeof *record))
        TRY(store_get(&batch->party->store, id, record));
    TRY(task_may(batch, task, rights, &record->object));
    return task_concerns(task, &record->object);
}
