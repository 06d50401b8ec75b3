/* GCM. EVP has no room for output at the end, so decryption gives plaintext before the tag. */
#include <string.h>

#include "provider/cipher_mode.h"

/* Like the stock, encryption that is given no IV makes one, which the caller can then ask for. */
static symphony_status check_iv(const struct cipher *cipher)
{
    const struct algorithm *algorithm = cipher->operation.algorithm;

    if (cipher->iv_spent || (!cipher->has_iv && !cipher->encrypts))
        return fail(SYMPHONY_E_USAGE, "%s needs a new IV for each message", algorithm->name);
    if (!cipher->has_iv && cipher->iv_bytes != algorithm->mechanism->iv_bytes)
        return fail(SYMPHONY_E_USAGE,
                    "the daemons choose IVs of %zu bytes, not of %zu: give an IV, or set no length",
                    algorithm->mechanism->iv_bytes, cipher->iv_bytes);
    return SYMPHONY_OK;
}

static symphony_status start(struct cipher *cipher)
{
    struct operation *operation = &cipher->operation;
    symphony_params params = cipher_order(cipher, SYMPHONY_READ_AHEAD | SYMPHONY_EARLY_PLAINTEXT);

    TRY(check_iv(cipher));
    params.flags |= cipher->has_iv ? 0 : SYMPHONY_CLUSTER_IV;
    params.iv = cipher->iv;
    params.iv_bytes = cipher->has_iv ? cipher->iv_bytes : 0;
    params.aad = cipher_pending(cipher)->bytes;
    params.aad_bytes = cipher_pending(cipher)->length;
    TRY(symphony_start(operation->key->client, operation->key->handle, &params,
                       &operation->stream));

    const void *iv = symphony_get_iv(operation->stream, &cipher->iv_bytes);
    memcpy(cipher->iv, iv, cipher->iv_bytes);
    cipher->has_iv = cipher->iv_spent = true;
    return SYMPHONY_OK;
}

/* The daemons choose an IV when the stream starts, and that needs all of the AAD. */
symphony_status gcm_settle_iv(struct cipher *cipher)
{
    if (cipher->has_iv)
        return SYMPHONY_OK;
    if (cipher_pending(cipher)->length == 0 || cipher->failure != SYMPHONY_OK)
        return fail(SYMPHONY_E_USAGE, "there is no IV yet: give one, or ask after the AAD or data");
    return start(cipher);
}

void gcm_abandon(struct cipher *cipher)
{
    cipher->iv_spent |= cipher_pending(cipher)->length > 0;
    buffer_clear(cipher_pending(cipher));
    operation_end_stream(&cipher->operation);
}

static symphony_status add_aad(struct cipher *cipher, struct span aad)
{
    if (cipher->operation.stream)
        return fail(SYMPHONY_E_USAGE, "all the AAD must come before the data, and before an IV "
                                      "that the daemons choose is read");
    TRY(check_iv(cipher));
    put_bytes(cipher_pending(cipher), aad.bytes, aad.length);
    return cipher_pending(cipher)->failed ? out_of_memory() : SYMPHONY_OK;
}

static symphony_status check_early_plaintext(const struct cipher *cipher)
{
    const symphony_key_info *key = cipher->operation.key->info;

    if (cipher->encrypts || key->mechanisms == 0 ||
        (key->mechanisms & SYMPHONY_MECHANISM_BIT(SYMPHONY_AES_CTR)))
        return SYMPHONY_OK;
    return fail(
        SYMPHONY_E_DENIED,
        "EVP hands out GCM plaintext before its tag has passed, which needs a key that also "
        "allows ctr, and '%s' does not: use `symphony decrypt`, libsymphony or PKCS#11",
        key->name);
}

static symphony_status update(struct cipher *cipher, struct span in, struct output *out)
{
    if (in.length == 0)
        return SYMPHONY_OK;
    if (!out->bytes) {
        out->length = in.length;
        return add_aad(cipher, in);
    }
    TRY(check_early_plaintext(cipher));
    if (!cipher->operation.stream)
        TRY(start(cipher));
    return symphony_update(cipher->operation.stream, in.bytes, in.length, out->bytes, out->capacity,
                           &out->length);
}

static symphony_status final(struct cipher *cipher, struct output *out)
{
    (void)out;
    if (!cipher->operation.stream)
        TRY(start(cipher));
    if (!cipher->encrypts && cipher->tag_bytes > 0)
        TRY(symphony_set_tag(cipher->operation.stream, cipher->tag, cipher->tag_bytes));
    TRY(symphony_finish(cipher->operation.stream, cipher->tag, sizeof cipher->tag,
                        cipher->encrypts ? &cipher->tag_bytes : &(size_t){0}));
    operation_end_stream(&cipher->operation);
    return SYMPHONY_OK;
}

const struct mode GCM_MODE = {update, final};
