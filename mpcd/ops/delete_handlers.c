/* OPERATION_DELETE, OPERATION_UNDELETE and OPERATION_PURGE: a key ends in two steps. */
#include "mpcd/ops/handlers.h"
#include "mpcd/ops/keep.h"

static symphony_status admit_delete(struct batch *batch, struct task *task, struct reader *header)
{
    const struct object *object = &task->record.object;
    struct span id = get_span(header, ID_BYTES);

    TRY(header_done(header));
    TRY(task_load(batch, task, id.bytes, RIGHT_ANY, &task->record));

    /* A process may end its own temporary keys, and an importer clears components away. */
    if (is_temporary(object) || (object->object_class == OBJECT_COMPONENT &&
                                 caller_may(&task->caller, RIGHT_IMPORT, object) == SYMPHONY_OK))
        return SYMPHONY_OK;
    return caller_may(&task->caller, RIGHT_DELETE, object);
}

static symphony_status finish_delete(struct batch *batch, struct task *task,
                                     const uint8_t *verdicts)
{
    struct object *object = &task->record.object;

    (void)verdicts;
    if (is_temporary(object) || object->object_class != OBJECT_KEY)
        return destroy_record(batch, task);
    object->state = OBJECT_DELETED;
    return store_record(batch, task);
}

const struct handler DELETE_HANDLER = {"delete", admit_delete, .finish = finish_delete};

static symphony_status load_deleted(struct batch *batch, struct task *task, struct reader *header)
{
    struct span id = get_span(header, ID_BYTES);

    TRY(header_done(header));
    symphony_status status = store_get_any(&batch->host->store, id.bytes, &task->record);
    if (status == SYMPHONY_E_NO_KEY ||
        (status == SYMPHONY_OK && task->record.object.state != OBJECT_DELETED))
        return fail(SYMPHONY_E_NO_KEY,
                    "no such key is deleted and still kept; see `symphony key list --deleted`");
    TRY(status);
    return task_concerns(task, &task->record.object);
}

static symphony_status admit_undelete(struct batch *batch, struct task *task, struct reader *header)
{
    const struct object *object = &task->record.object;

    TRY(load_deleted(batch, task, header));
    TRY(caller_may(&task->caller, RIGHT_UNDELETE, object));
    return store_name_is_free(&batch->host->store, object->token, object->name);
}

static symphony_status finish_undelete(struct batch *batch, struct task *task,
                                       const uint8_t *verdicts)
{
    (void)verdicts;
    task->record.object.state = OBJECT_LIVE;
    return keep_record(batch, task);
}

const struct handler UNDELETE_HANDLER = {"undelete", admit_undelete, .finish = finish_undelete};

/* The leader asks for this by itself once the grace is over. Each party goes by its own clock. */
static symphony_status admit_purge(struct batch *batch, struct task *task, struct reader *header)
{
    struct host *host = batch->host;
    const struct object *object = &task->record.object;

    TRY(load_deleted(batch, task, header));
    if (!task->request->of_cluster)
        return caller_may(&task->caller, RIGHT_PURGE, object);
    if (!store_has_expired(&host->store, host->grace_seconds, object->id))
        return fail(SYMPHONY_E_DENIED, "the grace of key '%s' is not over", object->name);
    return SYMPHONY_OK;
}

static symphony_status finish_purge(struct batch *batch, struct task *task, const uint8_t *verdicts)
{
    (void)verdicts;
    return destroy_record(batch, task);
}

const struct handler PURGE_HANDLER = {"purge", admit_purge, .finish = finish_purge};
