#include "mpcd/service/task.h"

#include <inttypes.h>

#include "mpcd/service/pass.h"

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

symphony_status task_may_in(const struct batch *batch, const struct task *task, enum right rights,
                            const char *token, const char *name)
{
    /* An officer's login is for clearing a token, not for using its keys. */
    const enum right of_officer = RIGHT_LIST | RIGHT_DELETE | RIGHT_INIT;
    struct policy *policy = batch->party->policy;
    const uint8_t *client = task->request->client;
    struct pass pass;

    symphony_status status = policy_allows(policy, client, rights, token, name);
    if (status != SYMPHONY_E_LOGIN)
        return status;
    TRY(pass_open(batch->party, task->request, token, &pass));
    if (pass.role == SYMPHONY_OFFICER && !(rights &= of_officer))
        return fail(status, "this needs the user's login, not the officer's");
    status = policy_allows(policy, client, rights, pass.token, name);
    return status == SYMPHONY_E_LOGIN ? SYMPHONY_OK : status;
}

symphony_status task_may(const struct batch *batch, const struct task *task, enum right rights,
                         const struct object *object)
{
    if (object->object_class == OBJECT_PIN)
        return fail(SYMPHONY_E_NO_KEY, "there is no such key");
    return task_may_in(batch, task, rights, object->token, object->name);
}

symphony_status task_needs(const struct batch *batch, const struct task *task, enum right right,
                           const struct object *object, const char *why)
{
    symphony_status status = task_may(batch, task, right, object);

    if (status == SYMPHONY_OK)
        return status;
    return fail(status, "this needs the right to %s, because %s, and %s",
                name_of(RIGHT_NAMES, right), why, failure_text());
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
    if (record != &task->record)
        task->other_key = record->object.name;
    TRY(task_may(batch, task, rights, &record->object));
    TRY(object_is_known(&record->object));
    return task_concerns(task, &record->object);
}

symphony_status task_may_store(const struct batch *batch, const struct object *object)
{
    struct party *party = batch->party;
    uint64_t count = 0;

    if (is_temporary(object))
        return SYMPHONY_OK;
    TRY(store_count(&party->store, &count));
    if (count >= party->max_objects)
        return fail(SYMPHONY_E_DENIED,
                    "its store has max_objects = %" PRIu64
                    ", deleted keys included: purge some, or ask its operator for more",
                    party->max_objects);
    return store_name_is_free(&party->store, object->token, object->name);
}
