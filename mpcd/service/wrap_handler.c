/* OPERATION_WRAP: an extractable key under a wrapping key, for the client to keep. */
#include "mpcd/primitive/keying.h"
#include "mpcd/service/export.h"

static symphony_status admit_wrap(struct batch *batch, struct task *task, struct reader *header)
{
    const struct object *key = &task->record.object;
    struct record *kek = scratch(batch->abb, sizeof *kek);
    struct span kek_id = get_span(header, ID_BYTES);
    struct span key_id = get_span(header, ID_BYTES);
    size_t length = 0;

    task->source.mechanism = mechanism_find(get_u8(header));
    TRY(header_done(header));
    TRY(task_load(batch, task, kek_id.bytes, RIGHT_WRAP, kek));
    TRY(task_load(batch, task, key_id.bytes, RIGHT_WRAP, &task->record));
    TRY(wrapped_length(task->source.mechanism, key->rules.bytes, &length));
    TRY(object_permits(&kek->object, task->source.mechanism, SYMPHONY_WRAP));
    if (key->object_class != OBJECT_KEY || !(key->rules.flags & SYMPHONY_KEY_EXTRACTABLE))
        return fail(SYMPHONY_E_DENIED, "key '%s' was not made extractable, so it cannot be wrapped",
                    key->name);
    TRY(task_may_export(batch, task, key, why_wrapping_exports(&kek->object, key)));

    task->parent = record_value(kek);
    task->output = secret_zeros(batch->abb, length);
    return SYMPHONY_OK;
}

static void evaluate_wrap(struct batch *batch, struct task *task)
{
    wrap_key(batch->abb, task->source.mechanism, task->parent, record_value(&task->record),
             task->output);
}

const struct handler WRAP_HANDLER = {.admit = admit_wrap, .evaluate = evaluate_wrap};
