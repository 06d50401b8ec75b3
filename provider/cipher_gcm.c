/* GCM. EVP has no room for output at the end, so decryption gives plaintext before the tag. */
#include <string.h>

#include "provider/cipher.h"

/* Like the stock, encryption that is given no IV makes one, which the caller can then ask for. */
static symphony_status start(struct cipher *cipher)
{
    struct operation *operation = &cipher->operation;
    symphony_params params = cipher_order(cipher, SYMPHONY_READ_AHEAD | SYMPHONY_EARLY_PLAINTEXT);

    if (cipher->iv_spent || (!cipher->has_iv && !cipher->encrypts))
        return fail(SYMPHONY_E_USAGE, "%s needs a new IV for each message",
                    operation->algorithm->name);
    params.flags |= cipher->has_iv ? 0 : SYMPHONY_CLUSTER_IV;
    params.iv = cipher->iv;
    params.iv_bytes = cipher->has_iv ? cipher->iv_bytes : 0;
    params.aad = cipher_pending(cipher)->bytes;
    params.aad_bytes = cipher_pending(cipher)->length;
    TRY(symphony_start(operation->key->client, operation->key->handle, &params,
                       &operation->stream));

    const void *iv = symphony_get_iv(operation->stream, &cipher->iv_bytes);
    memcpy(cipher->iv, iv, cipher->iv_bytes);
    cipher->iv_spent = true;
    return SYMPHONY_OK;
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
        if (cipher->operation.stream)
            return fail(SYMPHONY_E_USAGE, "all the AAD must come before the data");
        put_bytes(cipher_pending(cipher), in.bytes, out->length = in.length);
        return cipher_pending(cipher)->failed ? out_of_memory() : SYMPHONY_OK;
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
                        &cipher->tag_bytes));
    operation_end_stream(&cipher->operation);
    return SYMPHONY_OK;
}

const struct mode GCM_MODE = {update, final};
