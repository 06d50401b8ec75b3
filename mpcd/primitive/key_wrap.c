/* Wrapping keys: by KW and KWP (SP 800-38F), and by CBC and GCM as PKCS#11 has it. */
#include <endian.h>
#include <string.h>

#include "mpcd/binary/check.h"
#include "mpcd/binary/gates.h"
#include "mpcd/primitive/keyed.h"
#include "mpcd/primitive/keying.h"

#define SEMIBLOCK 8
#define PASSES 6

/* The wrapping function W or its inverse, in place.
 * A lone block is just enciphered, as KWP has it. */
static void permute(struct run *run, struct secret kek, enum direction direction, struct secret x)
{
    struct aes_schedule *schedule = scratch(run, sizeof *schedule);
    struct secret block = secret_zeros(run, BLOCK_BYTES), a = secret_part(block, 0, SEMIBLOCK);
    size_t n = x.length / SEMIBLOCK - 1, steps = n == 1 ? 1 : PASSES * n;

    aes_expand_keys(run, &(struct aes_expansion){kek, SYMPHONY_SBOX_AUTO, schedule}, 1);
    secret_copy(a, secret_part(x, 0, SEMIBLOCK));
    for (size_t step = 0; step < steps; step++) {
        size_t t = direction == FORWARD ? step + 1 : steps - step;
        uint64_t counter = n == 1 ? 0 : htobe64(t);
        struct secret r = secret_part(x, ((t - 1) % n + 1) * SEMIBLOCK, SEMIBLOCK);

        secret_copy(secret_after(block, SEMIBLOCK), r);
        if (direction == BACKWARD)
            secret_add_public(run, a, &counter, SEMIBLOCK);
        aes_apply(run, &(struct aes_blocks){schedule, direction, SYMPHONY_SBOX_AUTO, block}, 1);
        if (direction == FORWARD)
            secret_add_public(run, a, &counter, SEMIBLOCK);
        secret_copy(r, secret_after(block, SEMIBLOCK));
        verify_when_due(run);
    }
    secret_copy(x, a);
}

static void add_integrity_value(const struct run *run, struct secret to,
                                const struct key_source *source, size_t key_bytes)
{
    uint64_t value =
        htobe64(source->mechanism->id == SYMPHONY_AES_KW ? 0xa6a6a6a6a6a6a6a6
                                                         : 0xa65959a600000000 | key_bytes);

    if (source->iv.length > 0)
        memcpy(&value, source->iv.bytes, source->iv.length);
    secret_add_public(run, to, &value, SEMIBLOCK);
}

/* CBC or GCM on `data`, which ends with the tag if GCM is to check one. */
static struct job *run_mode(struct run *run, const struct key_source *source, struct secret kek,
                            symphony_usage usage, struct secret data)
{
    bool gcm = source->mechanism->id == SYMPHONY_AES_GCM_WRAP, unwraps = usage == SYMPHONY_DECRYPT;
    struct keyed *keyed =
        with_key(run, mechanism_find(gcm ? SYMPHONY_AES_GCM : SYMPHONY_AES_CBC), usage, kek);
    struct span before = gcm ? source->aad : source->iv;
    struct piece piece = {unwraps ? PIECE_UNPAD : PIECE_LAST, data.length};

    if (gcm)
        piece = (struct piece){PIECE_LAST, data.length - (unwraps ? source->tag_bytes : 0),
                               source->aad.length, .iv = source->iv};
    keyed->header.tag_bytes = source->tag_bytes;

    struct job *job =
        keyed_job(run, keyed, piece,
                  secret_join(run, secret_of_public(run, before.bytes, before.length), data));
    evaluate_jobs(run, &job, 1);
    return job;
}

static bool is_mode(const struct key_source *source)
{
    return source->mechanism->iv_bytes > 0;
}

void wrap_key(struct run *run, const struct key_source *source, struct secret kek,
              struct secret key, struct secret wrapped)
{
    if (is_mode(source)) {
        uint8_t padding[BLOCK_BYTES];
        size_t length = wrapped.length - source->tag_bytes - key.length;

        key = secret_join(run, key,
                          secret_of_public(run, memset(padding, (int)length, length), length));
        secret_copy(wrapped, run_mode(run, source, kek, SYMPHONY_ENCRYPT, key)->output);
        return;
    }
    secret_wipe(wrapped);
    add_integrity_value(run, wrapped, source, key.length);
    secret_copy(secret_after(wrapped, SEMIBLOCK), key);
    permute(run, kek, FORWARD, wrapped);
}

static void unwrap_by_mode(struct run *run, const struct key_source *source, struct secret kek,
                           struct secret x, struct secret key, struct secret verdict)
{
    struct job *job = run_mode(run, source, kek, SYMPHONY_DECRYPT, x);

    secret_copy(key, secret_part(job->output, 0, key.length));
    secret_copy(verdict, job->verdict);
    if (job->piece.kind != PIECE_UNPAD || source->any_length)
        return;

    /* That verdict is the length of the padding, and only one length is right. */
    secret_add_public(run, job->verdict, &(uint8_t){(uint8_t)(x.length - key.length)}, 1);
    find_zeros(run, &(struct question){&job->verdict, 1, verdict}, 1);
}

void unwrap_key(struct run *run, const struct key_source *source, struct secret kek,
                struct secret key, struct secret verdict)
{
    struct secret x = secret_of_public(run, source->wrapped.bytes, source->wrapped.length);
    struct secret differences[SEMIBLOCK];
    size_t lengths = source->any_length && source->mechanism->id == SYMPHONY_AES_KWP
                         ? (key.length - 1) % SEMIBLOCK + 1
                         : 1;

    if (is_mode(source)) {
        unwrap_by_mode(run, source, kek, x, key, verdict);
        return;
    }
    permute(run, kek, BACKWARD, x);
    secret_copy(key, secret_part(x, SEMIBLOCK, key.length));

    /* For each length that the key may have: the integrity value says so, and the rest is zeros. */
    for (size_t cut = 0; cut < lengths; cut++) {
        differences[cut] = secret_join(run, secret_part(x, 0, SEMIBLOCK),
                                       secret_after(x, SEMIBLOCK + key.length - cut));
        add_integrity_value(run, differences[cut], source, key.length - cut);
    }
    find_zeros(run, &(struct question){differences, lengths, verdict}, 1);
}
