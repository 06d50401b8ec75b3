/* Key derivation and check values, on top of the MACs. */
#include <endian.h>

#include "mpcd/binary/gates.h"
#include "mpcd/primitive/keyed.h"
#include "mpcd/primitive/keying.h"

/* Returns the outputs for all the messages in a row. */
static struct secret apply(struct run *run, const struct keyed *keyed,
                           const struct secret *messages, size_t count)
{
    struct job **jobs = scratch(run, count * sizeof(struct job *));
    struct secret outputs = {0};

    for (size_t i = 0; i < count; i++)
        jobs[i] =
            keyed_job(run, keyed, (struct piece){PIECE_LAST, messages[i].length}, messages[i]);
    evaluate_jobs(run, jobs, count);
    for (size_t i = 0; i < count; i++)
        outputs = secret_join(run, outputs, jobs[i]->output);
    return outputs;
}

static struct secret constant(struct run *run, struct span bytes)
{
    return secret_of_public(run, bytes.bytes, bytes.length);
}

static struct secret kbkdf(struct run *run, const struct key_source *source, struct secret parent,
                           size_t blocks)
{
    struct secret *messages = scratch(run, blocks * sizeof *messages);

    for (size_t i = 0; i < blocks; i++) {
        struct secret counter =
            secret_of_public(run, &(uint32_t){htobe32((uint32_t)i + 1)}, sizeof(uint32_t));

        counter = secret_after(counter, counter.length - source->counter_bytes);
        messages[i] = secret_join(run, secret_join(run, constant(run, source->before), counter),
                                  constant(run, source->after));
    }
    return apply(run, with_key(run, source->prf, SYMPHONY_MAC, parent), messages, blocks);
}

static struct secret hkdf(struct run *run, const struct key_source *source, struct secret parent,
                          size_t blocks)
{
    struct secret prk = parent, all = {0}, last = {0};

    if (!source->expand_only)
        prk = apply(run, with_key(run, source->prf, SYMPHONY_MAC, constant(run, source->before)),
                    &parent, 1);
    if (source->extract_only)
        return prk;

    const struct keyed *expand = with_key(run, source->prf, SYMPHONY_MAC, prk);
    for (size_t i = 0; i < blocks; i++) {
        struct secret message =
            secret_join(run, secret_join(run, last, constant(run, source->after)),
                        secret_of_public(run, &(uint8_t){(uint8_t)(i + 1)}, 1));
        last = apply(run, expand, &message, 1);
        all = secret_join(run, all, last);
    }
    return all;
}

void derive_key(struct run *run, const struct key_source *source, struct secret parent,
                struct secret child)
{
    size_t blocks = divide_up(child.length, source->prf->tag_bytes);
    struct secret all =
        (source->mechanism->id == SYMPHONY_HKDF ? hkdf : kbkdf)(run, source, parent, blocks);

    secret_copy(child, secret_part(all, 0, child.length));
}

void judge_check_value(struct run *run, const struct key_type *type, struct secret key,
                       struct span check, struct secret verdict)
{
    const struct mechanism *mechanism = mechanism_find(type->check);
    bool encrypts = mechanism->usages & SYMPHONY_ENCRYPT;
    const struct keyed *keyed =
        with_key(run, mechanism, encrypts ? SYMPHONY_ENCRYPT : SYMPHONY_MAC, key);
    struct secret message = secret_zeros(run, encrypts ? BLOCK_BYTES : 0);
    struct secret difference = secret_part(apply(run, keyed, &message, 1), 0, check.length);

    secret_add_public(run, difference, check.bytes, check.length);
    find_zeros(run, &(struct question){&difference, 1, verdict}, 1);
}
