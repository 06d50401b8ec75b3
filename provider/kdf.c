#include "provider/kdf.h"

#include <openssl/kdf.h>
#include <string.h>

#include "provider/kdf_derive.h"
#include "provider/opaque_key.h"
#include "provider/stock.h"

/* OpenSSL 3.0 has no name for it. */
#define PARAM_COUNTER_BITS "r"

static void set_defaults(void *context)
{
    struct kdf *kdf = context;
    struct operation operation = kdf->operation;

    *kdf = (struct kdf){operation, .mode = "COUNTER", .with_length = 1, .with_separator = 1,
                        .counter_bits = 32};
}

static bool is_hkdf(const struct kdf *kdf)
{
    return kdf->operation.algorithm->mechanism->id == SYMPHONY_HKDF;
}

static symphony_status note_stages(struct kdf *kdf, const OSSL_PARAM *params)
{
    static const struct name names[] = {
        {"EXTRACT_AND_EXPAND", EVP_KDF_HKDF_MODE_EXTRACT_AND_EXPAND},
        {"EXTRACT_ONLY", EVP_KDF_HKDF_MODE_EXTRACT_ONLY},
        {"EXPAND_ONLY", EVP_KDF_HKDF_MODE_EXPAND_ONLY},
        {NULL, 0}};
    const OSSL_PARAM *mode = OSSL_PARAM_locate_const(params, OSSL_KDF_PARAM_MODE);
    uint32_t stages = 0;

    if (!mode || mode->data_type != OSSL_PARAM_UTF8_STRING)
        return param_number(params, OSSL_KDF_PARAM_MODE, &kdf->stages);
    TRY(parse_name(names, "mode", mode->data, &stages));
    kdf->stages = stages;
    return SYMPHONY_OK;
}

/* The pieces of info in one list are joined, and replace those of an earlier list. */
static symphony_status note_info(struct buffer *info, const OSSL_PARAM *params)
{
    struct span piece;

    TRY(param_check_bytes(params, OSSL_KDF_PARAM_INFO));
    if (OSSL_PARAM_locate_const(params, OSSL_KDF_PARAM_INFO))
        buffer_clear(info);
    for (; param_bytes(params, OSSL_KDF_PARAM_INFO, &piece);
         params = OSSL_PARAM_locate_const(params, OSSL_KDF_PARAM_INFO) + 1)
        put_bytes(info, piece.bytes, piece.length);
    return info->failed ? out_of_memory() : SYMPHONY_OK;
}

/* Of the inputs that some KDF keeps secret, one that is not ordinary decides. */
static symphony_status note_key(struct kdf *kdf, const OSSL_PARAM *params)
{
    static const char *const secrets[] = {OSSL_KDF_PARAM_KEY, OSSL_KDF_PARAM_SECRET,
                                          OSSL_KDF_PARAM_PASSWORD};
    struct operation *operation = &kdf->operation;
    struct span key;

    if (operation->ours)
        TRY(param_check_bytes(params, OSSL_KDF_PARAM_KEY));
    if (OSSL_PARAM_locate_const(params, OSSL_KDF_PARAM_KEY))
        kdf->key_is_used = false;
    for (size_t i = 0; i < (operation->algorithm->mechanism ? 1 : COUNT_OF(secrets)); i++)
        if (param_bytes(params, secrets[i], &key))
            TRY(operation_set_key(operation, key));
    return SYMPHONY_OK;
}

static symphony_status note_params(struct kdf *kdf, const OSSL_PARAM *params)
{
    TRY(note_key(kdf, params));
    if (!kdf->operation.algorithm->mechanism)
        return SYMPHONY_OK;
    TRY(param_name(params, OSSL_KDF_PARAM_DIGEST, kdf->digest));
    TRY(param_buffer(params, OSSL_KDF_PARAM_SALT, &kdf->operation.buffers[SALT]));
    TRY(note_info(&kdf->operation.buffers[INFO], params));
    if (is_hkdf(kdf))
        return note_stages(kdf, params);
    TRY(param_name(params, OSSL_KDF_PARAM_MODE, kdf->mode));
    TRY(param_name(params, OSSL_KDF_PARAM_MAC, kdf->mac));
    TRY(param_name(params, OSSL_KDF_PARAM_CIPHER, kdf->cipher));
    TRY(param_number(params, OSSL_KDF_PARAM_KBKDF_USE_L, &kdf->with_length));
    TRY(param_number(params, OSSL_KDF_PARAM_KBKDF_USE_SEPARATOR, &kdf->with_separator));
    return param_number(params, PARAM_COUNTER_BITS, &kdf->counter_bits);
}

/* The stock never sees a reference. It ignores an empty key, and could derive from the last one. */
static int tell_stock(const struct operation *operation, const OSSL_PARAM *params)
{
    struct buffer kept = {0};

    for (; params && params->key; params++)
        if (!operation->ours || strcmp(params->key, OSSL_KDF_PARAM_KEY) != 0)
            put_bytes(&kept, params, sizeof *params);
    put_bytes(&kept, &(OSSL_PARAM)OSSL_PARAM_END, sizeof *params);

    int told = !kept.failed && STOCK(operation, KDF_SET_CTX_PARAMS, kdf_set_ctx_params)(
                                   operation->stock, (const OSSL_PARAM *)kept.bytes);
    buffer_free(&kept);
    return told;
}

static int set_ctx_params(void *context, const OSSL_PARAM params[])
{
    struct kdf *kdf = context;
    struct operation *operation = context;

    return report(operation->provider, note_params(kdf, params)) &&
           (!operation->stock || tell_stock(operation, params)) &&
           (!operation->key || kdf->key_is_used || report(operation->provider, kdf_check(kdf)));
}

static int get_ctx_params(void *context, OSSL_PARAM params[])
{
    const struct kdf *kdf = context;
    const struct operation *operation = context;
    symphony_mechanism hmac = 0;

    if (operation->stock)
        return STOCK(operation, KDF_GET_CTX_PARAMS, kdf_get_ctx_params)(operation->stock, params);
    if (kdf->stages != EVP_KDF_HKDF_MODE_EXTRACT_ONLY)
        return answer_number(params, OSSL_KDF_PARAM_SIZE, SIZE_MAX);
    return report(operation->provider, hmac_of_digest(kdf->digest, &hmac)) &&
           answer_number(params, OSSL_KDF_PARAM_SIZE, mechanism_find(hmac)->tag_bytes);
}

static void reset(void *context)
{
    struct operation *operation = context;

    if (operation->stock)
        STOCK(operation, KDF_RESET, kdf_reset)(operation->stock);
    buffer_clear(&operation->buffers[SALT]);
    buffer_clear(&operation->buffers[INFO]);
    key_release(operation->key);
    operation->key = NULL;
    operation->ours = operation->algorithm->own_name;
    set_defaults(context);
}

static int derive(void *context, unsigned char *out, size_t length, const OSSL_PARAM params[])
{
    struct kdf *kdf = context;
    struct operation *operation = context;

    if (params && !set_ctx_params(context, params))
        return 0;
    if (!operation->ours)
        return STOCK(operation, KDF_DERIVE, kdf_derive)(operation->stock, out, length, NULL);
    kdf->key_is_used = true;
    return report(operation->provider, kdf_derive(kdf, out, length));
}

#ifdef OSSL_FUNC_KDF_SET_SKEY
static int set_opaque_key(void *context, void *key, const char *name)
{
    struct span bytes = opaque_bytes(key);

    return set_ctx_params(context,
                          (OSSL_PARAM[]){OSSL_PARAM_octet_string(name ? name : OSSL_KDF_PARAM_KEY,
                                                                 (void *)bytes.bytes, bytes.length),
                                         OSSL_PARAM_END});
}
#endif

static const OSSL_DISPATCH FUNCTIONS[] = {
    OFFER(KDF_DUPCTX, kdf_dupctx, operation_copy),
    OFFER(KDF_FREECTX, kdf_freectx, operation_free),
    OFFER(KDF_RESET, kdf_reset, reset),
    OFFER(KDF_DERIVE, kdf_derive, derive),
#ifdef OSSL_FUNC_KDF_SET_SKEY
    OFFER(KDF_SET_SKEY, kdf_set_skey, set_opaque_key),
#endif
    OFFER(KDF_GET_CTX_PARAMS, kdf_get_ctx_params, get_ctx_params),
    OFFER(KDF_SET_CTX_PARAMS, kdf_set_ctx_params, set_ctx_params),
    {0, NULL},
};

const struct operation_kind KDFS = {OSSL_OP_KDF, sizeof(struct kdf), FUNCTIONS, NUMBERS_OF(KDF),
                                    set_defaults};
