/* OPERATION_DELETE */
#include "mpcd/service/change.h"

static symphony_status admit_delete(struct batch *batch, struct task *task, struct reader *header)
{
    const struct object *object = &task->record.object;
    struct span id = get_span(header, ID_BYTES);

    TRY(header_done(header));
    TRY(task_load(batch, task, id.bytes, RIGHT_ANY, &task->record));

    /* A process may end its own temporary keys, and an importer clears components away. */
    if (is_temporary(object) || (object->object_class == OBJECT_COMPONENT &&
                                 task_may(batch, task, RIGHT_IMPORT, object) == SYMPHONY_OK))
        return SYMPHONY_OK;
    return task_may(batch, task, RIGHT_DELETE, object);
}

static symphony_status finish_delete(struct batch *batch, struct task *task,
                                     const uint8_t *verdicts)
{
    (void)verdicts;
    return destroy_record(batch, task);
}

const struct handler DELETE_HANDLER = {.admit = admit_delete, .finish = finish_delete};
