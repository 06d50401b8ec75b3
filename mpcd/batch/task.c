#include "mpcd/batch/task.h"

#include <inttypes.h>

void task_refuse(struct task *task, symphony_status status)
{
    reply_refusal(&task->request->reply, task->request->view.id, status);
    task->status = status;
    task->live = false;
}

symphony_status header_done(const struct reader *reader)
{
    if (!reader_done(reader))
        return fail(SYMPHONY_E_USAGE, "the request is malformed, or newer than this daemon");
    return SYMPHONY_OK;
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
    if (!lease_get(batch->host->leases, task->request->lease, id, LEASE_READ, record,
                   sizeof *record))
        TRY(store_get(&batch->host->store, id, record));
    if (record != &task->record)
        task->other_key = record->object.name;
    TRY(caller_may(&task->caller, rights, &record->object));
    TRY(object_is_known(&record->object));
    return task_concerns(task, &record->object);
}

symphony_status task_may_store(const struct batch *batch, const struct object *object)
{
    struct host *host = batch->host;
    uint64_t count = 0;

    if (is_temporary(object))
        return SYMPHONY_OK;
    TRY(store_count(&host->store, &count));
    if (count >= host->max_objects)
        return fail(SYMPHONY_E_DENIED,
                    "its store has max_objects = %" PRIu64
                    ", deleted keys included: purge some, or ask its operator for more",
                    host->max_objects);
    return store_name_is_free(&host->store, object->token, object->name);
}
