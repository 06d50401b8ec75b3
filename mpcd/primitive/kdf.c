/* Key derivation and check values, on top of the MACs. */
#include <endian.h>

#include "mpcd/abb/gates.h"
#include "mpcd/primitive/keyed.h"
#include "mpcd/primitive/keying.h"

/* Returns the outputs for all the messages in a row. */
static struct secret apply(struct abb *abb, const struct keyed *keyed,
                           const struct secret *messages, size_t count)
{
    struct job **jobs = scratch(abb, count * sizeof(struct job *));
    struct secret outputs = {0};

    for (size_t i = 0; i < count; i++)
        jobs[i] =
            keyed_job(abb, keyed, (struct piece){PIECE_LAST, messages[i].length}, messages[i]);
    evaluate_jobs(abb, jobs, count);
    for (size_t i = 0; i < count; i++)
        outputs = secret_join(abb, outputs, jobs[i]->output);
    return outputs;
}

static struct secret constant(struct abb *abb, struct span bytes)
{
    return secret_of_public(abb, bytes.bytes, bytes.length);
}

static struct secret kbkdf(struct abb *abb, const struct key_source *source, struct secret parent,
                           size_t blocks)
{
    struct secret *messages = scratch(abb, blocks * sizeof *messages);

    for (size_t i = 0; i < blocks; i++) {
        struct secret counter =
            secret_of_public(abb, &(uint32_t){htobe32((uint32_t)i + 1)}, sizeof(uint32_t));

        counter = secret_after(counter, counter.length - source->counter_bytes);
        messages[i] = secret_join(abb, secret_join(abb, constant(abb, source->before), counter),
                                  constant(abb, source->after));
    }
    return apply(abb, with_key(abb, source->prf, SYMPHONY_MAC, parent), messages, blocks);
}

static struct secret hkdf(struct abb *abb, const struct key_source *source, struct secret parent,
                          size_t blocks)
{
    struct secret prk = parent, all = {0}, last = {0};

    if (!source->expand_only)
        prk = apply(abb, with_key(abb, source->prf, SYMPHONY_MAC, constant(abb, source->before)),
                    &parent, 1);
    if (source->extract_only)
        return prk;

    const struct keyed *expand = with_key(abb, source->prf, SYMPHONY_MAC, prk);
    for (size_t i = 0; i < blocks; i++) {
        struct secret message =
            secret_join(abb, secret_join(abb, last, constant(abb, source->after)),
                        secret_of_public(abb, &(uint8_t){(uint8_t)(i + 1)}, 1));
        last = apply(abb, expand, &message, 1);
        all = secret_join(abb, all, last);
    }
    return all;
}

void derive_key(struct abb *abb, const struct key_source *source, struct secret parent,
                struct secret child)
{
    size_t blocks = divide_up(child.length, source->prf->tag_bytes);
    struct secret all =
        (source->mechanism->id == SYMPHONY_HKDF ? hkdf : kbkdf)(abb, source, parent, blocks);

    secret_copy(child, secret_part(all, 0, child.length));
}

void judge_check_value(struct abb *abb, const struct key_type *type, struct secret key,
                       struct span check, struct secret verdict)
{
    const struct mechanism *mechanism = mechanism_find(type->check);
    bool encrypts = mechanism->usages & SYMPHONY_ENCRYPT;
    const struct keyed *keyed =
        with_key(abb, mechanism, encrypts ? SYMPHONY_ENCRYPT : SYMPHONY_MAC, key);
    struct secret message = secret_zeros(abb, encrypts ? BLOCK_BYTES : 0);
    struct secret difference = secret_part(apply(abb, keyed, &message, 1), 0, check.length);

    secret_add_public(abb, difference, check.bytes, check.length);
    find_zeros(abb, &(struct question){&difference, 1, verdict}, 1);
}
