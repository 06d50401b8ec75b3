/* ECB, CBC and CFB: the modes whose data goes through the cluster. */
#include <string.h>

#include "client/stream.h"

/* Computes whole blocks, and moves the feedback on. `in` and `out` do not overlap. */
static symphony_status run_blocks(symphony_stream *stream, const uint8_t *in, uint8_t *out,
                                  size_t length)
{
    bool serial = stream->iv.length > 0 && stream_encrypts(stream);
    size_t step = serial ? SERIAL_AES_BYTES : PARALLEL_BYTES;
    const uint8_t *ciphertext = stream_encrypts(stream) ? out : in, *chain = stream->chain;
    struct plan plan = {.serial = serial};

    for (size_t at = 0; at < length; at += step) {
        struct part part = {
            {PIECE_LAST, min_size(length - at, step)}, chain, .data = in + at, .out = out + at};

        plan_add(&plan, &part);
        chain = ciphertext + at + part.piece.length - BLOCK_BYTES;
    }
    TRY(stream_run(stream, &plan));
    memmove(stream->chain, chain, BLOCK_BYTES);
    return SYMPHONY_OK;
}

/* An empty message is still put to the daemons, so that its success means what any other's does. */
static symphony_status ask_if_unasked(symphony_stream *stream)
{
    return stream->asked ? SYMPHONY_OK
                         : stream_run_part(stream, (struct part){{PIECE_LAST}, stream->chain});
}

static bool unpads(const symphony_stream *stream)
{
    return order_pads(&stream->order) && !stream_encrypts(stream);
}

/* A block that may be the last is held back, since its padding is judged before it is released. */
static size_t block_update_bound(const symphony_stream *stream, size_t pending)
{
    return (pending - (unpads(stream) && pending > 0)) / BLOCK_BYTES * BLOCK_BYTES;
}

static size_t block_finish_bound(const symphony_stream *stream, size_t pending)
{
    size_t last = order_pads(&stream->order) ? BLOCK_BYTES - unpads(stream) : 0;

    return block_update_bound(stream, pending) + last;
}

static symphony_status block_update(symphony_stream *stream, uint8_t *out, size_t *length)
{
    *length = block_update_bound(stream, stream->pending.length);
    TRY(run_blocks(stream, stream->pending.bytes, out, *length));
    buffer_drop(&stream->pending, *length);
    return SYMPHONY_OK;
}

static symphony_status block_finish(symphony_stream *stream, uint8_t *out, size_t *length)
{
    struct part last = {{PIECE_LAST, BLOCK_BYTES},
                        stream->chain,
                        .data = stream->pending.bytes,
                        .out = stream->chain};
    uint8_t padding = 0;

    TRY(order_check_blocks(&stream->order, stream->pending.length));
    if (!order_pads(&stream->order))
        return ask_if_unasked(stream);
    if (unpads(stream)) {
        last.piece.kind = PIECE_UNPAD;
        last.verdict = &padding;
    } else {
        last.padding = (uint8_t)(BLOCK_BYTES - stream->pending.length);
    }
    TRY(stream_run_part(stream, last));
    *length = BLOCK_BYTES - min_size(padding, BLOCK_BYTES);
    memcpy(out, last.out, *length);
    return SYMPHONY_OK;
}

const struct stream_kind BLOCK_STREAM = {NULL, block_update_bound, block_finish_bound, block_update,
                                         block_finish};

/* Goes on inside a block whose keystream is known. Returns how many bytes that served. */
static size_t cfb_bytes(symphony_stream *stream, const uint8_t *in, uint8_t *out, size_t length)
{
    size_t served = min_size(length, stream->keystream.length - stream->used);

    for (size_t i = 0; i < served; i++, stream->used++) {
        out[i] = in[i] ^ stream->keystream.bytes[stream->used];
        stream->chain[stream->used] = stream_encrypts(stream) ? out[i] : in[i];
    }
    return served;
}

static symphony_status cfb_update(symphony_stream *stream, uint8_t *out, size_t *length)
{
    static const uint8_t zeros[BLOCK_BYTES];
    const uint8_t *in = stream->pending.bytes;
    size_t all = stream->pending.length, done = cfb_bytes(stream, in, out, all);
    size_t whole = (all - done) / BLOCK_BYTES * BLOCK_BYTES;

    TRY(run_blocks(stream, in + done, out + done, whole));
    done += whole;
    if (done < all) {
        buffer_clear(&stream->keystream);
        stream->used = 0;

        struct part part = {{PIECE_LAST, BLOCK_BYTES},
                            stream->chain,
                            .data = zeros,
                            .out = put_space(&stream->keystream, BLOCK_BYTES)};
        TRY(part.out ? stream_run_part(stream, part) : out_of_memory());
        cfb_bytes(stream, in + done, out + done, all - done);
    }
    buffer_clear(&stream->pending);
    *length = all;
    return SYMPHONY_OK;
}

const struct stream_kind CFB_STREAM = {NULL, same_length, same_length, cfb_update, block_finish};
