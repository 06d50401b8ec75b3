/* CFB, OFB and CTR. */
#include <sodium.h>
#include <string.h>

#include "provider/cipher_mode.h"

static symphony_status start(struct cipher *cipher)
{
    const struct key *key = cipher->operation.key;
    symphony_params params = cipher_order(cipher, SYMPHONY_READ_AHEAD);

    params.iv = cipher->feedback;
    params.iv_bytes = BLOCK_BYTES;
    return symphony_start(key->client, key->handle, &params, &cipher->operation.stream);
}

/* The counter is that of the next block of which no byte is used. */
static void count(struct cipher *cipher, size_t length)
{
    uint64_t carry = divide_up(cipher->used + length, BLOCK_BYTES) - (cipher->used > 0);

    for (size_t i = BLOCK_BYTES; i-- > 0; carry >>= 8) {
        carry += cipher->feedback[i];
        cipher->feedback[i] = (uint8_t)carry;
    }
}

/* Only the last block of a call is still in the register after it. */
static void feed_back(struct cipher *cipher, const uint8_t *in, const uint8_t *out, size_t length,
                      size_t at)
{
    for (size_t i = 0; i < length; i++)
        cipher->feedback[(at + i) % BLOCK_BYTES] = cipher_id(cipher) == SYMPHONY_AES_OFB
                                                       ? in[i] ^ out[i]
                                                   : cipher->encrypts ? out[i]
                                                                      : in[i];
}

static symphony_status update(struct cipher *cipher, struct span in, struct output *out)
{
    size_t tail = min_size(in.length, BLOCK_BYTES), head = in.length - tail;
    uint8_t last_in[BLOCK_BYTES];

    if (in.length == 0)
        return SYMPHONY_OK;
    if (!cipher->operation.stream)
        TRY(start(cipher));
    memcpy(last_in, in.bytes + head, tail);
    TRY(symphony_update(cipher->operation.stream, in.bytes, in.length, out->bytes, out->capacity,
                        &out->length));
    if (cipher_id(cipher) == SYMPHONY_AES_CTR)
        count(cipher, in.length);
    else
        feed_back(cipher, last_in, out->bytes + head, tail, cipher->used + head);
    sodium_memzero(last_in, sizeof last_in);
    cipher->used = (cipher->used + in.length) % BLOCK_BYTES;
    return SYMPHONY_OK;
}

/* That part is keystream which the stream has already, so a copy gives it for zeros, locally. */
symphony_status complete_feedback(struct cipher *cipher)
{
    static const uint8_t zeros[BLOCK_BYTES];
    size_t unused = BLOCK_BYTES - cipher->used;
    symphony_stream *copy = NULL;

    if (cipher->used == 0 || cipher_id(cipher) == SYMPHONY_AES_CTR)
        return SYMPHONY_OK;
    TRY(symphony_copy(cipher->operation.stream, &copy));

    symphony_status status =
        symphony_update(copy, zeros, unused, cipher->feedback + cipher->used, unused, &(size_t){0});
    symphony_stream_free(copy);
    return status;
}

const struct mode STREAM_MODE = {update};
