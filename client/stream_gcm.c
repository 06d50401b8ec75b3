/*
 * GCM in two kinds of step: keystream, many at a time, and GHASH, one long step after another.
 * Decryption holds the ciphertext, has its tag checked, and only then is given keystream.
 */
#include "client/stream.h"

static bool holds_back(const symphony_stream *stream)
{
    return !stream_encrypts(stream) && !(stream->order.flags & SYMPHONY_EARLY_PLAINTEXT);
}

/* How many bytes at the end of the input are the tag. */
static size_t trailer(const symphony_stream *stream)
{
    return holds_back(stream) && stream->tag.length == 0 ? stream->order.header.tag_bytes : 0;
}

/* Absorbs the AAD and then `text`, but for a last step's worth. That goes into `last`. */
static symphony_status absorb(symphony_stream *stream, struct reader *text, struct part *last)
{
    struct reader aad = reader_of(buffer_span(&stream->aad));
    struct plan plan = {.serial = true, .ticket = &stream->ticket};

    for (;;) {
        size_t aad_length = min_size(aad.rest.length, GHASH_BYTES);
        size_t length =
            min_size(text->rest.length, GHASH_BYTES - round_up(aad_length, BLOCK_BYTES));

        *last = (struct part){{PIECE_MORE, length, aad_length, 0, buffer_span(&stream->iv)},
                              .aad = aad.rest.bytes,
                              .data = text->rest.bytes};
        if (aad_length == aad.rest.length && length == text->rest.length)
            break;
        plan_add(&plan, last);
        get_span(&aad, aad_length);
        get_span(text, length);
    }
    TRY(stream_run(stream, &plan));
    buffer_drop(&stream->aad, stream->aad.length - aad.rest.length);
    last->aad = stream->aad.bytes;
    return SYMPHONY_OK;
}

static symphony_status start(symphony_stream *stream)
{
    return stream_draw_iv(stream, PIECE_KEYSTREAM, NULL);
}

static size_t update_bound(const symphony_stream *stream, size_t pending)
{
    return holds_back(stream) ? 0 : pending;
}

static size_t finish_bound(const symphony_stream *stream, size_t pending)
{
    return stream_encrypts(stream) ? pending + stream->order.header.tag_bytes
                                   : pending - min_size(pending, trailer(stream));
}

static symphony_status admit(const symphony_stream *stream, size_t more)
{
    uint64_t done = stream->position - (stream->keystream.length - stream->used);

    if (!(stream->order.flags & SYMPHONY_EARLY_PLAINTEXT) &&
        done + stream->pending.length + more > SYMPHONY_MAX_GCM_BYTES + trailer(stream))
        return fail(SYMPHONY_E_USAGE, "a gcm message has 1 GiB at most, because none of it is "
                                      "released before its tag has passed; seal larger files");
    return SYMPHONY_OK;
}

static symphony_status update(symphony_stream *stream, uint8_t *out, size_t *length)
{
    struct part last;

    if (holds_back(stream))
        return SYMPHONY_OK;

    *length = stream->pending.length;
    TRY(add_keystream(stream, stream->pending.bytes, out, *length));
    put_bytes(&stream->unhashed, stream_encrypts(stream) ? out : stream->pending.bytes, *length);
    buffer_clear(&stream->pending);

    struct reader text = reader_of(buffer_span(&stream->unhashed));
    TRY(stream->unhashed.failed ? out_of_memory() : absorb(stream, &text, &last));
    buffer_drop(&stream->unhashed, stream->unhashed.length - text.rest.length);
    return SYMPHONY_OK;
}

/* Makes the tag at `out`, or checks the one at `tag`. */
static symphony_status authenticate(symphony_stream *stream, struct span ciphertext,
                                    const uint8_t *tag, uint8_t *out)
{
    struct reader text = reader_of(ciphertext);
    struct part last;

    TRY(absorb(stream, &text, &last));
    last.piece.kind = PIECE_TAG;
    last.tag = tag;
    last.out = out;
    return stream_run_part(stream, last);
}

/* The ticket of the good tag is what the daemons give this keystream for. */
static symphony_status release(symphony_stream *stream, struct span ciphertext, uint8_t *out)
{
    struct plan plan = {.ticket = &stream->ticket};

    for (size_t at = 0; at < ciphertext.length; at += PARALLEL_BYTES) {
        struct piece piece = {PIECE_KEYSTREAM, min_size(ciphertext.length - at, PARALLEL_BYTES), 0,
                              at, buffer_span(&stream->iv)};
        plan_add(&plan, &(struct part){piece, .out = out + at, .addend = ciphertext.bytes + at});
    }
    return stream_run(stream, &plan);
}

static symphony_status finish(symphony_stream *stream, uint8_t *out, size_t *length)
{
    *length = finish_bound(stream, stream->pending.length);
    if (stream_encrypts(stream))
        return authenticate(stream, buffer_span(&stream->unhashed), NULL, out);
    if (!holds_back(stream) && stream->tag.length == 0)
        return fail(SYMPHONY_E_USAGE, "the tag to check was not given");
    if (!holds_back(stream))
        return authenticate(stream, buffer_span(&stream->unhashed), stream->tag.bytes, NULL);
    if (stream->pending.length < trailer(stream))
        return fail(SYMPHONY_E_VERDICT,
                    "the input is shorter than its tag of %zu bytes: it has been cut",
                    trailer(stream));

    struct span ciphertext = {stream->pending.bytes, *length};
    TRY(authenticate(stream, ciphertext,
                     trailer(stream) > 0 ? ciphertext.bytes + *length : stream->tag.bytes, NULL));
    return release(stream, ciphertext, out);
}

const struct stream_kind GCM_STREAM = {start, update_bound, finish_bound, update, finish, admit};
