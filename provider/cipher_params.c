/* The parameters of a cipher's context. */
#include <string.h>

#include "provider/cipher.h"

static symphony_status note_gcm_params(struct cipher *cipher, const OSSL_PARAM *params)
{
    size_t iv_bytes = cipher->iv_bytes;
    struct span tag;

    TRY(param_number(params, OSSL_CIPHER_PARAM_AEAD_IVLEN, &iv_bytes));
    if (iv_bytes == 0 || iv_bytes > MAX_IV_BYTES)
        return fail(SYMPHONY_E_USAGE, "an IV of GCM has 1 to %d bytes here", MAX_IV_BYTES);
    if (iv_bytes != cipher->iv_bytes)
        cipher->iv_spent |= cipher->has_iv;
    cipher->iv_bytes = iv_bytes;

    if (!param_bytes(params, OSSL_CIPHER_PARAM_AEAD_TAG, &tag) || !tag.bytes)
        return SYMPHONY_OK;
    if (cipher->encrypts || tag.length == 0 || tag.length > sizeof cipher->tag)
        return fail(SYMPHONY_E_USAGE, "only decryption takes a tag, and of 16 bytes at most");
    memcpy(cipher->tag, tag.bytes, cipher->tag_bytes = tag.length);
    return SYMPHONY_OK;
}

/* An ordinary key may yet be replaced by a reference, so these are noted whoever has the key. */
symphony_status cipher_note_params(struct cipher *cipher, const OSSL_PARAM *params)
{
    static const char *const lacking[] = {
        OSSL_CIPHER_PARAM_TLS_VERSION, OSSL_CIPHER_PARAM_AEAD_TLS1_AAD,
        OSSL_CIPHER_PARAM_AEAD_TLS1_IV_FIXED, OSSL_CIPHER_PARAM_AEAD_TLS1_SET_IV_INV};
    const struct algorithm *algorithm = cipher->operation.algorithm;
    size_t pads = cipher->pads, key_bytes = algorithm->key_bytes, used = cipher->used;

    if (!algorithm->mechanism || !params)
        return SYMPHONY_OK;
    TRY(param_number(params, OSSL_CIPHER_PARAM_PADDING, &pads));
    cipher->pads = pads != 0;
    if (cipher_id(cipher) == SYMPHONY_AES_GCM)
        TRY(note_gcm_params(cipher, params));
    if (!cipher->operation.ours)
        return SYMPHONY_OK;

    for (size_t i = 0; i < COUNT_OF(lacking); i++)
        if (OSSL_PARAM_locate_const(params, lacking[i]))
            return fail(SYMPHONY_E_USAGE, "a key in the cluster does not protect TLS records");
    TRY(param_number(params, OSSL_CIPHER_PARAM_KEYLEN, &key_bytes));
    TRY(param_number(params, OSSL_CIPHER_PARAM_NUM, &used));
    if (key_bytes != algorithm->key_bytes || used != cipher->used)
        return fail(SYMPHONY_E_USAGE, "the key length and the offset of %s cannot be changed",
                    algorithm->name);
    return SYMPHONY_OK;
}

int cipher_set_params(void *context, const OSSL_PARAM params[])
{
    struct operation *operation = context;
    OSSL_FUNC_cipher_set_ctx_params_fn *stock =
        STOCK(operation, CIPHER_SET_CTX_PARAMS, cipher_set_ctx_params);

    if (operation->stock && stock && !stock(operation->stock, params))
        return 0;
    return report(operation->provider, cipher_note_params(context, params));
}

static int get_tag(const struct cipher *cipher, OSSL_PARAM *tag)
{
    if (!cipher->encrypts || cipher->tag_bytes == 0 || tag->data_size == 0 ||
        tag->data_size > cipher->tag_bytes)
        return report(
            cipher->operation.provider,
            fail(SYMPHONY_E_USAGE, "a tag has 1 to 16 bytes, and comes at the end of encryption"));
    return OSSL_PARAM_set_octet_string(tag, cipher->tag, tag->data_size);
}

int cipher_get_params(void *context, OSSL_PARAM params[])
{
    struct cipher *cipher = context;
    struct operation *operation = context;
    OSSL_PARAM *tag = OSSL_PARAM_locate(params, OSSL_CIPHER_PARAM_AEAD_TAG);

    if (operation->stock && !operation->key)
        return STOCK(operation, CIPHER_GET_CTX_PARAMS, cipher_get_ctx_params)(operation->stock,
                                                                              params);
    if (OSSL_PARAM_locate(params, OSSL_CIPHER_PARAM_UPDATED_IV) &&
        !report(operation->provider, complete_feedback(cipher)))
        return 0;

    bool gcm = cipher_id(cipher) == SYMPHONY_AES_GCM;
    return answer_number(params, OSSL_CIPHER_PARAM_KEYLEN, operation->algorithm->key_bytes) &&
           answer_number(params, OSSL_CIPHER_PARAM_IVLEN, cipher->iv_bytes) &&
           answer_number(params, OSSL_CIPHER_PARAM_PADDING, cipher->pads) &&
           answer_number(params, OSSL_CIPHER_PARAM_NUM, cipher->used) &&
           answer_bytes(params, OSSL_CIPHER_PARAM_IV, cipher->iv, cipher->iv_bytes) &&
           answer_bytes(params, OSSL_CIPHER_PARAM_UPDATED_IV, gcm ? cipher->iv : cipher->feedback,
                        cipher->iv_bytes) &&
           (!gcm || answer_number(params, OSSL_CIPHER_PARAM_AEAD_TAGLEN,
                                  cipher->tag_bytes ? cipher->tag_bytes : sizeof cipher->tag)) &&
           (!tag || get_tag(cipher, tag));
}
