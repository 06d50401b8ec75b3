#include "provider/cipher_params.h"

#include <string.h>

#include "provider/cipher_mode.h"

/* What only the stock has: TLS records, and IVs that are made of a fixed part and a counter. */
static const char *const RECORD_PARAMS[] = {OSSL_CIPHER_PARAM_TLS_VERSION,
                                            OSSL_CIPHER_PARAM_AEAD_TLS1_AAD,
                                            OSSL_CIPHER_PARAM_AEAD_TLS1_AAD_PAD, NULL};
static const char *const COUNTED_IV_PARAMS[] = {OSSL_CIPHER_PARAM_AEAD_TLS1_IV_FIXED,
                                                OSSL_CIPHER_PARAM_AEAD_TLS1_SET_IV_INV,
                                                OSSL_CIPHER_PARAM_AEAD_TLS1_GET_IV_GEN, NULL};

static const char *const IV_PARAMS[] = {OSSL_CIPHER_PARAM_IV, OSSL_CIPHER_PARAM_UPDATED_IV, NULL};

static symphony_status refuse_what_the_cluster_lacks(const struct cipher *cipher,
                                                     const OSSL_PARAM *params)
{
    if (!cipher->operation.ours)
        return SYMPHONY_OK;
    if (cipher->for_tls || has_any_param(params, RECORD_PARAMS))
        return fail(SYMPHONY_E_USAGE, "a key in the cluster does not protect TLS records");
    if (has_any_param(params, COUNTED_IV_PARAMS))
        return fail(SYMPHONY_E_USAGE, "a key in the cluster does not count IVs as TLS and SSH do: "
                                      "give each message's IV with an init");
    return SYMPHONY_OK;
}

/* As in the stock, another length makes the IV and its message void. */
static symphony_status note_iv_length(struct cipher *cipher, const OSSL_PARAM *params)
{
    size_t iv_bytes = cipher->iv_bytes;

    TRY(param_number(params, OSSL_CIPHER_PARAM_AEAD_IVLEN, &iv_bytes));
    if (iv_bytes == 0 || iv_bytes > MAX_IV_BYTES)
        return fail(SYMPHONY_E_USAGE, "an IV of GCM has 1 to %d bytes here", MAX_IV_BYTES);
    if (iv_bytes == cipher->iv_bytes)
        return SYMPHONY_OK;
    gcm_abandon(cipher);
    cipher->iv_spent |= cipher->has_iv;
    cipher->has_iv = false;
    cipher->iv_bytes = iv_bytes;
    return SYMPHONY_OK;
}

static symphony_status note_tag(struct cipher *cipher, const OSSL_PARAM *params)
{
    struct span tag = {0};

    if (!OSSL_PARAM_locate_const(params, OSSL_CIPHER_PARAM_AEAD_TAG))
        return SYMPHONY_OK;
    param_bytes(params, OSSL_CIPHER_PARAM_AEAD_TAG, &tag);
    if (tag.length == 0 && !cipher->operation.ours)
        return SYMPHONY_OK;
    if (cipher->encrypts || tag.length == 0 || tag.length > sizeof cipher->tag)
        return fail(SYMPHONY_E_USAGE, "only decryption takes a tag, and of 1 to 16 bytes");
    memcpy(cipher->tag, tag.bytes, cipher->tag_bytes = tag.length);
    return SYMPHONY_OK;
}

/* An ordinary key may yet be replaced by a reference, so these are noted whoever has the key. */
symphony_status cipher_note_params(struct cipher *cipher, const OSSL_PARAM *params)
{
    const struct algorithm *algorithm = cipher->operation.algorithm;
    size_t pads = cipher->pads, key_bytes = algorithm->key_bytes, used = cipher->used;

    if (!algorithm->mechanism)
        return SYMPHONY_OK;
    TRY(refuse_what_the_cluster_lacks(cipher, params));
    cipher->for_tls |= has_any_param(params, RECORD_PARAMS);
    TRY(param_number(params, OSSL_CIPHER_PARAM_PADDING, &pads));
    cipher->pads = pads != 0;
    if (cipher_is(cipher, SYMPHONY_AES_GCM)) {
        TRY(note_iv_length(cipher, params));
        TRY(note_tag(cipher, params));
        if (has_any_param(params, COUNTED_IV_PARAMS))
            TRY(cipher_claim_iv(cipher));
    }
    if (!cipher->operation.ours)
        return SYMPHONY_OK;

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

    return report(operation->provider, refuse_what_the_cluster_lacks(context, params)) &&
           (!operation->stock || !stock || stock(operation->stock, params)) &&
           report(operation->provider, cipher_note_params(context, params));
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

/* Some questions make the stock choose an IV, which the cluster then does not know. */
static int ask_stock(struct cipher *cipher, OSSL_PARAM *params)
{
    struct operation *operation = &cipher->operation;
    bool chooses_iv = cipher_is(cipher, SYMPHONY_AES_GCM) &&
                      (has_any_param(params, COUNTED_IV_PARAMS) ||
                       (!cipher->has_iv && has_any_param(params, IV_PARAMS)));

    if (!STOCK(operation, CIPHER_GET_CTX_PARAMS, cipher_get_ctx_params)(operation->stock, params))
        return 0;
    if (chooses_iv)
        cipher->iv_user = THE_STOCK;
    return 1;
}

/* Fails unless each answer will be true of the message. */
static symphony_status prepare_answers(struct cipher *cipher, const OSSL_PARAM *params)
{
    bool asks_iv = has_any_param(params, IV_PARAMS);

    if (asks_iv || has_any_param(params, COUNTED_IV_PARAMS) ||
        OSSL_PARAM_locate_const(params, OSSL_CIPHER_PARAM_AEAD_TAG))
        TRY(cipher_check_iv_user(cipher));
    if (!cipher->operation.ours || !cipher->operation.algorithm->mechanism)
        return SYMPHONY_OK;
    TRY(refuse_what_the_cluster_lacks(cipher, params));
    if (cipher_is(cipher, SYMPHONY_AES_GCM))
        return asks_iv ? gcm_settle_iv(cipher) : SYMPHONY_OK;
    return OSSL_PARAM_locate_const(params, OSSL_CIPHER_PARAM_UPDATED_IV) ? complete_feedback(cipher)
                                                                         : SYMPHONY_OK;
}

int cipher_get_params(void *context, OSSL_PARAM params[])
{
    struct cipher *cipher = context;
    struct operation *operation = context;
    OSSL_PARAM *tag = OSSL_PARAM_locate(params, OSSL_CIPHER_PARAM_AEAD_TAG);

    if (!report(operation->provider, prepare_answers(cipher, params)))
        return 0;
    if (operation->stock && !operation->key)
        return ask_stock(cipher, params);

    bool gcm = cipher_is(cipher, SYMPHONY_AES_GCM);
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
