/* KW and KWP on a caller's bytes, each update being a whole message. */
#include <openssl/modes.h>
#include <sodium.h>
#include <string.h>

#include "provider/cipher_mode.h"

#define SEMIBLOCK 8

static symphony_status by_wrapping_key(const struct cipher *cipher, struct span in,
                                       struct output *out)
{
    const struct key *kek = cipher->operation.key;
    const char *usual_iv = cipher_id(cipher) == SYMPHONY_AES_KW ? "\xa6\xa6\xa6\xa6\xa6\xa6\xa6\xa6"
                                                                : "\xa6\x59\x59\xa6";
    symphony_wrapping how = {sizeof how, cipher_id(cipher)};
    symphony_key_spec spec = passing_key(0);
    symphony_key *passing = NULL;

    if (cipher->has_iv && memcmp(cipher->iv, usual_iv, cipher->iv_bytes) != 0) {
        how.iv = cipher->iv;
        how.iv_bytes = cipher->iv_bytes;
    }
    if (!cipher->encrypts) {
        TRY(symphony_key_unwrap(kek->client, kek->info->name, &spec, kek->handle, &how, in.bytes,
                                in.length, &passing));
        return read_passing_key(kek, passing, out->bytes, out->capacity, &out->length);
    }
    TRY(symphony_key_import(kek->client, kek->info->name, &spec, in.bytes, in.length, &passing));

    /* OpenSSL offers the room of the input and one block, which is too little for a padded key. */
    symphony_status status =
        symphony_key_wrap(kek->client, passing, kek->handle, &how, out->bytes,
                          round_up(in.length, SEMIBLOCK) + SEMIBLOCK, &out->length);
    drop_passing_key(kek, passing, status);
    return status;
}

struct blockwise {
    const struct cipher *cipher;
    symphony_status *status;
};

static void one_block(const unsigned char in[BLOCK_BYTES], unsigned char out[BLOCK_BYTES],
                      const void *context)
{
    const struct blockwise *work = context;
    const struct key *key = work->cipher->operation.key;
    symphony_params params = cipher_order(work->cipher, SYMPHONY_NO_PADDING);
    symphony_message message = {sizeof message, in, BLOCK_BYTES, .out = out, BLOCK_BYTES};

    params.mechanism = SYMPHONY_AES_ECB;
    if (*work->status == SYMPHONY_OK)
        *work->status = symphony_many(key->client, key->handle, &params, &message, 1);
}

/* An ordinary key allows ECB, on which OpenSSL can run the wrap as any caller could. */
static symphony_status by_blocks(const struct cipher *cipher, struct span in, struct output *out)
{
    static size_t (*const wraps[2][2])(void *, const unsigned char *, unsigned char *,
                                       const unsigned char *, size_t, block128_f) = {
        {CRYPTO_128_unwrap, CRYPTO_128_wrap}, {CRYPTO_128_unwrap_pad, CRYPTO_128_wrap_pad}};
    symphony_status status = SYMPHONY_OK;
    struct blockwise work = {cipher, &status};

    out->length = wraps[cipher_id(cipher) == SYMPHONY_AES_KWP][cipher->encrypts](
        &work, cipher->has_iv ? cipher->iv : NULL, out->bytes, in.bytes, in.length, one_block);
    if (status != SYMPHONY_OK)
        sodium_memzero(out->bytes, out->length);
    TRY(status);
    if (out->length > 0)
        return SYMPHONY_OK;
    return cipher->encrypts ? fail(SYMPHONY_E_USAGE, "this wrap does not take %zu bytes", in.length)
                            : fail(SYMPHONY_E_VERDICT,
                                   "the wrapped key is damaged, or was wrapped with another key");
}

static symphony_status update(struct cipher *cipher, struct span in, struct output *out)
{
    if (in.length == 0)
        return SYMPHONY_OK;
    if (!out->bytes) {
        out->length = cipher->encrypts ? round_up(in.length, SEMIBLOCK) + SEMIBLOCK
                                       : in.length - min_size(in.length, SEMIBLOCK);
        return SYMPHONY_OK;
    }
    return (cipher->operation.key->info->usages & WRAP_USAGES ? by_wrapping_key
                                                              : by_blocks)(cipher, in, out);
}

const struct mode WRAP_MODE = {update};
