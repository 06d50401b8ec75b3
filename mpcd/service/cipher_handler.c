/* OPERATION_CIPHER: turns a request into jobs on a stored key. */
#include <string.h>

#include "mpcd/service/task.h"

/* The batch's entry for the task's key, with what the cache has prepared for this sharing of it. */
static struct batch_key *use_key(struct batch *batch, struct task *task)
{
    const struct object *object = &task->record.object;
    struct batch_key *key = &batch->keys[batch->key_count];
    struct digest digest;

    memcpy(key->cached.owner, object->id, ID_BYTES);
    digest_begin(&digest, "symphony prepared key");
    digest_add(&digest, object->id, ID_BYTES);
    digest_add(&digest, object->run, ID_BYTES);
    digest_end(&digest, key->cached.name, ID_BYTES);
    for (struct batch_key *other = batch->keys; other < key; other++)
        if (memcmp(other->cached.name, key->cached.name, ID_BYTES) == 0)
            return other;

    key->use = (struct key_use){record_value(&task->record), task->header.sbox,
                                scratch_zeros(batch->abb, sizeof(struct prepared))};
    cache_get(batch->party->store.cache, &key->cached, key->use.prepared, sizeof(struct prepared));
    batch->key_count++;
    return key;
}

static symphony_status read_jobs(struct batch *batch, struct task *task, struct reader *header)
{
    size_t in = 0, out = 0;

    /* Every piece costs something, so the cost bounds their number. */
    task->jobs = scratch(batch->abb, task->request->cost * sizeof *task->jobs);
    task->output = secret_zeros(batch->abb, task->request->cost * BLOCK_BYTES);
    while (header->rest.length > 0) {
        struct job job = {.header = &task->header};

        get_piece(header, &task->header, &job.piece);
        size_t input_bytes = task->header.mechanism->keystream ? 0 : job.piece.length;
        header->failed |= input_bytes > task->input.length - in;
        if (header->failed)
            break;
        job.input = secret_part(task->input, in, input_bytes);
        job.output = secret_part(task->output, out, job.piece.length);
        in += job.input.length;
        out += job.output.length;
        task->jobs[task->job_count++] = job;
    }
    header->failed |= in != task->input.length;
    task->output.length = out;
    return header_done(header);
}

static symphony_status admit_cipher(struct batch *batch, struct task *task, struct reader *header)
{
    get_cipher_header(header, &task->header);
    if (header->failed)
        return header_done(header);
    TRY(read_jobs(batch, task, header));
    TRY(task_load(batch, task, task->header.key,
                  task->header.usage == SYMPHONY_ENCRYPT ? RIGHT_ENCRYPT : RIGHT_DECRYPT));
    TRY(object_permits(&task->record.object, task->header.mechanism, task->header.usage));

    task->key = use_key(batch, task);
    for (size_t i = 0; i < task->job_count; i++)
        task->jobs[i].key = &task->key->use;
    return SYMPHONY_OK;
}

const struct handler CIPHER_HANDLER = {.admit = admit_cipher};
