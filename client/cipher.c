/* Encryption and decryption, of a stream or of many whole messages. */
#include <stdlib.h>
#include <string.h>

#include "client/plan.h"

struct symphony_stream {
    struct plan plan;
    bool padded, asked, finished;
    uint8_t counter[BLOCK_BYTES];

    /* For whole blocks, input that awaits the rest of its block. For a keystream, a block of it,
     * whose last `held` bytes are not used yet. */
    uint8_t block[BLOCK_BYTES];
    size_t held;
    uint8_t padding; /* the verdict on the last block */
};

static symphony_status set_up(symphony_stream *stream, symphony_client *client,
                              const symphony_key *key, const symphony_params *params)
{
    const struct mechanism *mechanism = mechanism_find(params->mechanism);

    if (!mechanism)
        return fail(SYMPHONY_E_USAGE, "unknown mechanism %u", params->mechanism);
    if (!name_of(USAGE_NAMES, params->usage) || !(mechanism->usages & params->usage))
        return fail(SYMPHONY_E_USAGE, "%s does not have usage %u", mechanism->name, params->usage);
    if (!name_of(SBOX_NAMES, params->sbox) || (params->flags & ~(uint32_t)SYMPHONY_NO_PADDING))
        return fail(SYMPHONY_E_USAGE, "unknown S-box protocol or flag");
    if (params->iv_bytes != mechanism->iv_bytes || (params->iv_bytes > 0 && !params->iv))
        return fail(SYMPHONY_E_USAGE, "%s takes an IV of %zu bytes, not %zu", mechanism->name,
                    mechanism->iv_bytes, params->iv ? params->iv_bytes : 0);

    *stream = (symphony_stream){
        .plan = {client, {.mechanism = mechanism, .usage = params->usage, .sbox = params->sbox}},
        .padded = mechanism->whole_blocks && !(params->flags & SYMPHONY_NO_PADDING),
    };
    memcpy(stream->plan.header.key, key->object.id, ID_BYTES);
    if (params->iv_bytes > 0)
        memcpy(stream->counter, params->iv, params->iv_bytes);
    return SYMPHONY_OK;
}

static bool unpads(const symphony_stream *stream)
{
    return stream->padded && stream->plan.header.usage == SYMPHONY_DECRYPT;
}

static symphony_status check_room(size_t needed, const void *out, size_t capacity)
{
    if (needed > (out ? capacity : 0))
        return fail(SYMPHONY_E_USAGE, "the output needs room for %zu bytes, and has %zu", needed,
                    out ? capacity : 0);
    return SYMPHONY_OK;
}

/* Plans `length` bytes, and moves the counter past them. */
static void add_run(struct plan *plan, symphony_stream *stream, const uint8_t *in, uint8_t *out,
                    size_t length)
{
    for (size_t at = 0; at < length; at += PIECE_BYTES) {
        struct part part = {{.length = min_size(length - at, PIECE_BYTES)}, in + at, out + at};

        memcpy(part.piece.iv, stream->counter, BLOCK_BYTES);
        counter_add(stream->counter, divide_up(part.piece.length, BLOCK_BYTES));
        plan_add(plan, &part);
    }
}

/* Plans the block that is held at the end of a message, to be processed in place. */
static symphony_status add_last_block(struct plan *plan, symphony_stream *stream)
{
    const struct mechanism *mechanism = plan->header.mechanism;

    if (unpads(stream) && stream->held != BLOCK_BYTES)
        return fail(SYMPHONY_E_USAGE,
                    "padded %s ciphertext is one or more whole blocks of 16 bytes, and this is "
                    "not: is it cut short, or of another mode?",
                    mechanism->name);
    if (mechanism->whole_blocks && !stream->padded && stream->held != 0)
        return fail(SYMPHONY_E_USAGE,
                    "%s without padding takes whole blocks of 16 bytes, and %zu are left over",
                    mechanism->name, stream->held);
    if (!stream->padded)
        return SYMPHONY_OK;
    memset(stream->block + stream->held, (int)(BLOCK_BYTES - stream->held),
           BLOCK_BYTES - stream->held);
    plan_add(plan,
             &(struct part){
                 {BLOCK_BYTES, unpads(stream)}, stream->block, stream->block, &stream->padding});
    return SYMPHONY_OK;
}

static size_t longest_last_block(const symphony_stream *stream)
{
    return stream->padded ? BLOCK_BYTES - unpads(stream) : 0;
}

static symphony_status take_last_block(const symphony_stream *stream, uint8_t *out, size_t *length)
{
    if (unpads(stream) && (stream->padding == 0 || stream->padding > BLOCK_BYTES))
        return fail(SYMPHONY_E_VERDICT, "the padding is wrong: the key or mode is not the one that "
                                        "encrypted this, or the data is damaged");
    *length = stream->padded ? BLOCK_BYTES - stream->padding : 0;
    if (*length > 0)
        memcpy(out, stream->block, *length);
    return SYMPHONY_OK;
}

/* How much of `total` bytes can be processed before the end of the message is known. */
static size_t ready_bytes(const symphony_stream *stream, size_t total)
{
    if (!stream->plan.header.mechanism->whole_blocks)
        return total;
    return (total - (unpads(stream) && total > 0)) / BLOCK_BYTES * BLOCK_BYTES;
}

static symphony_status run_if_any(symphony_stream *stream)
{
    if (stream->plan.parts.length == 0 && !stream->plan.parts.failed)
        return SYMPHONY_OK;
    stream->asked = true;
    return plan_run(&stream->plan);
}

static symphony_status update_blocks(symphony_stream *stream, struct reader in, uint8_t *out,
                                     size_t ready)
{
    size_t first = ready > 0 && stream->held > 0 ? BLOCK_BYTES : 0;

    if (first > 0) {
        get_bytes(&in, stream->block + stream->held, BLOCK_BYTES - stream->held);
        add_run(&stream->plan, stream, stream->block, out, first);
        stream->held = 0;
    }
    if (ready > first)
        add_run(&stream->plan, stream, get_span(&in, ready - first).bytes, out + first,
                ready - first);
    TRY(run_if_any(stream));

    size_t left = in.rest.length;
    get_bytes(&in, stream->block + stream->held, left);
    stream->held += left;
    return SYMPHONY_OK;
}

/* Uses up keystream that is held, and returns how many bytes that served. */
static size_t use_held(symphony_stream *stream, const uint8_t *in, uint8_t *out, size_t length)
{
    size_t used = min_size(stream->held, length);

    for (size_t i = 0; i < used; i++)
        out[i] = in[i] ^ stream->block[BLOCK_BYTES - stream->held--];
    return used;
}

static symphony_status update_keystream(symphony_stream *stream, const uint8_t *in, uint8_t *out,
                                        size_t length)
{
    static const uint8_t zeros[BLOCK_BYTES];
    size_t done = use_held(stream, in, out, length);
    size_t whole = (length - done) / BLOCK_BYTES * BLOCK_BYTES;

    add_run(&stream->plan, stream, in + done, out + done, whole);
    done += whole;
    if (done < length) {
        add_run(&stream->plan, stream, zeros, stream->block, BLOCK_BYTES);
        stream->held = BLOCK_BYTES;
    }
    TRY(run_if_any(stream));
    use_held(stream, in + done, out + done, length - done);
    return SYMPHONY_OK;
}

symphony_status symphony_start(symphony_client *client, const symphony_key *key,
                               const symphony_params *params, symphony_stream **stream)
{
    symphony_params ours;
    symphony_stream started;

    NEEDS(client);
    NEEDS(key);
    NEEDS(stream);
    *stream = NULL;
    TRY(read_sized(&ours, sizeof ours, params, "symphony_params"));
    TRY(set_up(&started, client, key, &ours));
    if (!(*stream = malloc(sizeof started)))
        return out_of_memory();
    **stream = started;
    return SYMPHONY_OK;
}

symphony_status symphony_update(symphony_stream *stream, const void *in, size_t in_bytes, void *out,
                                size_t capacity, size_t *out_bytes)
{
    NEEDS(stream && !stream->finished);
    NEEDS(in || in_bytes == 0);
    NEEDS(out_bytes);
    *out_bytes = 0;
    if (in_bytes == 0)
        return SYMPHONY_OK;

    bool keystream = stream->plan.header.mechanism->keystream;
    size_t ready = ready_bytes(stream, in_bytes + (keystream ? 0 : stream->held));
    TRY(check_room(ready, out, capacity));

    symphony_stream next = *stream;
    symphony_status status =
        keystream ? update_keystream(&next, in, out, in_bytes)
                  : update_blocks(&next, reader_of((struct span){in, in_bytes}), out, ready);
    if (status == SYMPHONY_OK) {
        *stream = next;
        *out_bytes = ready;
    }
    sodium_memzero(&next, sizeof next);
    return status;
}

symphony_status symphony_finish(symphony_stream *stream, void *out, size_t capacity,
                                size_t *out_bytes)
{
    NEEDS(stream && !stream->finished);
    NEEDS(out_bytes);
    *out_bytes = 0;
    TRY(check_room(longest_last_block(stream), out, capacity));

    symphony_stream last = *stream;
    symphony_status status = add_last_block(&last.plan, &last);
    if (status == SYMPHONY_OK)
        status = last.asked ? run_if_any(&last) : plan_run(&last.plan);
    if (status == SYMPHONY_OK)
        status = take_last_block(&last, out, out_bytes);
    stream->finished = status == SYMPHONY_OK;
    sodium_memzero(&last, sizeof last);
    return status;
}

void symphony_stream_free(symphony_stream *stream)
{
    if (stream)
        sodium_memzero(stream, sizeof *stream);
    free(stream);
}
