/* ECB and CBC. A caller may turn padding off at any time, so each call is a message of its own. */
#include <string.h>

#include "provider/cipher_mode.h"

static symphony_status run(struct cipher *cipher, size_t length, uint32_t flags, struct output *out)
{
    const struct key *key = cipher->operation.key;
    struct buffer *in = cipher_pending(cipher);
    symphony_params params = cipher_order(cipher, flags);
    symphony_message message = {sizeof message,   in->bytes,  length,       cipher->feedback,
                                cipher->iv_bytes, out->bytes, out->capacity};

    TRY(symphony_many(key->client, key->handle, &params, &message, 1));
    out->length = message.out_bytes;
    memcpy(cipher->feedback,
           (cipher->encrypts ? out->bytes + out->length : in->bytes + length) - BLOCK_BYTES,
           BLOCK_BYTES);
    buffer_drop(in, length);
    return SYMPHONY_OK;
}

static symphony_status update(struct cipher *cipher, struct span in, struct output *out)
{
    struct buffer *pending = cipher_pending(cipher);

    put_bytes(pending, in.bytes, in.length);
    if (pending->failed)
        return out_of_memory();

    bool holds_last = cipher->pads && !cipher->encrypts && pending->length > 0;
    size_t whole = (pending->length - holds_last) / BLOCK_BYTES * BLOCK_BYTES;
    return whole > 0 ? run(cipher, whole, SYMPHONY_NO_PADDING, out) : SYMPHONY_OK;
}

static symphony_status final(struct cipher *cipher, struct output *out)
{
    size_t left = cipher_pending(cipher)->length;

    if (!cipher->pads && left == 0)
        return SYMPHONY_OK;
    return run(cipher, left, cipher->pads ? 0 : SYMPHONY_NO_PADDING, out);
}

const struct mode BLOCK_MODE = {update, final};
