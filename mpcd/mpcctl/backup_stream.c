#include "mpcd/mpcctl/backup_stream.h"

#include <errno.h>
#include <string.h>

#define KEY_BYTES crypto_secretstream_xchacha20poly1305_KEYBYTES
#define OVERHEAD_BYTES crypto_secretstream_xchacha20poly1305_ABYTES
#define TAG_MESSAGE crypto_secretstream_xchacha20poly1305_TAG_MESSAGE
#define TAG_FINAL crypto_secretstream_xchacha20poly1305_TAG_FINAL

struct opening {
    uint8_t box[crypto_box_SEALBYTES + KEY_BYTES];
    uint8_t header[crypto_secretstream_xchacha20poly1305_HEADERBYTES];
};

symphony_status encryption_begin(struct backup_stream *stream, struct span associated,
                                 const uint8_t public_key[PUBLIC_KEY_BYTES], byte_sink *sink,
                                 void *context)
{
    struct opening opening;
    uint8_t key[KEY_BYTES];

    *stream = (struct backup_stream){.associated = associated, .sink = sink, .context = context};
    crypto_secretstream_xchacha20poly1305_keygen(key);
    crypto_secretstream_xchacha20poly1305_init_push(&stream->state, opening.header, key);

    bool sealed = crypto_box_seal(opening.box, key, sizeof key, public_key) == 0;
    sodium_memzero(key, sizeof key);
    if (!sealed)
        return fail(SYMPHONY_E_USAGE, "--to: that is not a usable public key");
    return sink(context, (struct span){(const uint8_t *)&opening, sizeof opening});
}

static symphony_status push(struct backup_stream *stream, uint8_t tag)
{
    uint8_t chunk[CHUNK_BYTES + OVERHEAD_BYTES];
    size_t length = stream->length;

    crypto_secretstream_xchacha20poly1305_push(&stream->state, chunk, NULL, stream->plain, length,
                                               stream->associated.bytes, stream->associated.length,
                                               tag);
    stream->length = 0;
    return stream->sink(stream->context, (struct span){chunk, length + OVERHEAD_BYTES});
}

symphony_status encryption_add(struct backup_stream *stream, struct span bytes)
{
    for (struct reader reader = reader_of(bytes); reader.rest.length > 0;) {
        size_t part = min_size(reader.rest.length, CHUNK_BYTES - stream->length);

        get_bytes(&reader, stream->plain + stream->length, part);
        stream->length += part;
        if (stream->length == CHUNK_BYTES)
            TRY(push(stream, TAG_MESSAGE));
    }
    return SYMPHONY_OK;
}

symphony_status encryption_end(struct backup_stream *stream)
{
    return push(stream, TAG_FINAL);
}

symphony_status unreadable_backup(FILE *file)
{
    if (ferror(file))
        return fail(SYMPHONY_E_SYSTEM, "cannot read the backup: %s", strerror(errno));
    return fail(SYMPHONY_E_VERDICT, "the backup is damaged, or was made for another key");
}

/* Only the last chunk is short, so bytes that follow it become part of it, and spoil its tag. */
static symphony_status pull(struct backup_stream *stream)
{
    uint8_t chunk[CHUNK_BYTES + OVERHEAD_BYTES], tag = 0;
    size_t length = fread(chunk, 1, sizeof chunk, stream->file);

    stream->last = length < sizeof chunk;
    if (crypto_secretstream_xchacha20poly1305_pull(&stream->state, stream->plain, NULL, &tag, chunk,
                                                   length, stream->associated.bytes,
                                                   stream->associated.length) != 0 ||
        tag != (stream->last ? TAG_FINAL : TAG_MESSAGE))
        return unreadable_backup(stream->file);
    stream->length = length - OVERHEAD_BYTES;
    stream->taken = 0;
    return SYMPHONY_OK;
}

symphony_status decryption_begin(struct backup_stream *stream, struct span associated,
                                 const struct identity *key, FILE *file)
{
    struct opening opening;
    uint8_t secret[KEY_BYTES];

    *stream = (struct backup_stream){.associated = associated, .file = file};

    bool opened = fread(&opening, sizeof opening, 1, file) == 1 &&
                  crypto_box_seal_open(secret, opening.box, sizeof opening.box, key->public_key,
                                       key->secret) == 0 &&
                  crypto_secretstream_xchacha20poly1305_init_pull(&stream->state, opening.header,
                                                                  secret) == 0;
    sodium_memzero(secret, sizeof secret);
    return opened ? pull(stream) : unreadable_backup(file);
}

symphony_status decryption_take(struct backup_stream *stream, size_t length, struct buffer *out)
{
    for (buffer_clear(out); out->length < length;) {
        size_t part = min_size(length - out->length, stream->length - stream->taken);

        if (part == 0)
            return unreadable_backup(stream->file);
        put_bytes(out, stream->plain + stream->taken, part);
        if (out->failed)
            return out_of_memory();
        stream->taken += part;
        if (stream->taken == stream->length && !stream->last)
            TRY(pull(stream));
    }
    return SYMPHONY_OK;
}

bool decryption_is_done(const struct backup_stream *stream)
{
    return stream->last && stream->taken == stream->length;
}
