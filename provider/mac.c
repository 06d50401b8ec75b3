/* HMAC, CMAC, GMAC and KMAC. */
#include <string.h>
#include <strings.h>

#include "provider/opaque_key.h"
#include "provider/operation.h"

enum { CUSTOM, IV };

struct mac {
    struct operation operation;
    char digest[MAX_NAME_BYTES], cipher[MAX_NAME_BYTES];
    size_t size, xof; /* of KMAC */
    size_t tls_bytes; /* of HMAC */
    bool has_size;
    bool under_way;      /* from an init to its final step */
    bool stock_lacks_iv; /* GMAC's last IV came while the key was not ordinary */
};

static enum family family_of(const struct mac *mac)
{
    return mac->operation.algorithm->mechanism->family;
}

static symphony_status mechanism_of(const struct mac *mac, const struct mechanism **mechanism)
{
    symphony_mechanism id = mac->operation.algorithm->mechanism->id;

    if (family_of(mac) == FAMILY_HMAC)
        TRY(hmac_of_digest(mac->digest, &id));
    *mechanism = mechanism_find(id);
    return SYMPHONY_OK;
}

static size_t size_of(const struct mac *mac, const struct mechanism *mechanism)
{
    return mechanism->family == FAMILY_KMAC && mac->has_size ? mac->size : mechanism->tag_bytes;
}

static symphony_status start(const struct mac *mac, const struct mechanism *mechanism,
                             size_t tag_bytes, symphony_stream **stream)
{
    const struct operation *operation = &mac->operation;
    const struct buffer *iv = &operation->buffers[IV], *custom = &operation->buffers[CUSTOM];
    symphony_params params = {sizeof params, mechanism->id,          SYMPHONY_MAC,  .iv = iv->bytes,
                              iv->length,    .tag_bytes = tag_bytes, custom->bytes, custom->length};

    return symphony_start(operation->key->client, operation->key->handle, &params, stream);
}

/* What the library cannot judge, because it is not told. */
static symphony_status check_own_params(const struct mac *mac)
{
    TRY(operation_needs_key(&mac->operation));
    if (mac->tls_bytes > 0)
        return fail(SYMPHONY_E_USAGE, "a key in the cluster does not protect TLS records");
    if (family_of(mac) == FAMILY_KMAC && mac->has_size)
        return mechanism_check_tag(mac->operation.algorithm->mechanism, SYMPHONY_MAC, mac->size);
    if (family_of(mac) == FAMILY_KMAC || family_of(mac) == FAMILY_HMAC)
        return SYMPHONY_OK;
    return check_cipher_name(mac->cipher, family_of(mac) == FAMILY_GCM ? "GCM" : "CBC",
                             mac->operation.key->info);
}

/*
 * Refuses now what the first data would, by starting a stream, which is local. A digest, IV or size
 * that is missing is no fault yet: it may be set after the init.
 */
static symphony_status check_params(const struct mac *mac)
{
    const struct mechanism *mechanism = NULL;
    symphony_stream *trial = NULL;

    TRY(check_own_params(mac));
    if ((family_of(mac) == FAMILY_HMAC && !mac->digest[0]) ||
        (family_of(mac) == FAMILY_GCM && mac->operation.buffers[IV].length == 0))
        return SYMPHONY_OK;
    TRY(mechanism_of(mac, &mechanism));

    size_t tag_bytes = size_of(mac, mechanism);
    if (family_of(mac) == FAMILY_KMAC && !mac->has_size)
        tag_bytes = max_size(tag_bytes, mac->operation.key->info->min_tag_bytes);
    TRY(start(mac, mechanism, tag_bytes, &trial));
    symphony_stream_free(trial);
    return SYMPHONY_OK;
}

/* A message that has data is bound to these, so its tag would not be the one asked for. */
static symphony_status refuse_late_change(const struct mac *mac, const OSSL_PARAM *params)
{
    struct span old_custom = buffer_span(&mac->operation.buffers[CUSTOM]), custom = old_custom;
    char digest[MAX_NAME_BYTES];

    if (!mac->under_way || !mac->operation.stream)
        return SYMPHONY_OK;
    memcpy(digest, mac->digest, sizeof digest);
    if (family_of(mac) == FAMILY_HMAC)
        TRY(param_name(params, OSSL_MAC_PARAM_DIGEST, digest));
    if (family_of(mac) == FAMILY_KMAC)
        param_bytes(params, OSSL_MAC_PARAM_CUSTOM, &custom);
    if (strcasecmp(digest, mac->digest) == 0 && span_equal(custom, old_custom))
        return SYMPHONY_OK;
    return fail(SYMPHONY_E_USAGE, "a digest or customisation cannot change in the middle of a "
                                  "message: give it with the init");
}

/* As in the stock, an IV begins a new message. */
static symphony_status note_iv(struct mac *mac, const OSSL_PARAM *params)
{
    struct operation *operation = &mac->operation;

    if (!OSSL_PARAM_locate_const(params, OSSL_MAC_PARAM_IV))
        return SYMPHONY_OK;
    TRY(param_buffer(params, OSSL_MAC_PARAM_IV, &operation->buffers[IV]));
    operation_end_stream(operation);
    mac->stock_lacks_iv = operation->ours;
    return operation->ours
               ? mechanism_check_iv(operation->algorithm->mechanism, operation->buffers[IV].length)
               : SYMPHONY_OK;
}

static symphony_status note_params(struct mac *mac, const OSSL_PARAM *params)
{
    struct operation *operation = &mac->operation;

    if (!operation->algorithm->mechanism)
        return SYMPHONY_OK;
    if (operation->ours)
        TRY(param_check_bytes(params, OSSL_MAC_PARAM_KEY));
    TRY(refuse_late_change(mac, params));
    TRY(param_number(params, OSSL_MAC_PARAM_TLS_DATA_SIZE, &mac->tls_bytes));
    TRY(param_name(params, OSSL_MAC_PARAM_DIGEST, mac->digest));
    TRY(param_name(params, OSSL_MAC_PARAM_CIPHER, mac->cipher));
    TRY(param_number(params, OSSL_MAC_PARAM_SIZE, &mac->size));
    mac->has_size |= OSSL_PARAM_locate_const(params, OSSL_MAC_PARAM_SIZE) != NULL;
    TRY(param_number(params, OSSL_MAC_PARAM_XOF, &mac->xof));
    if (family_of(mac) == FAMILY_KMAC)
        TRY(param_buffer(params, OSSL_MAC_PARAM_CUSTOM, &operation->buffers[CUSTOM]));
    return family_of(mac) == FAMILY_GCM ? note_iv(mac, params) : SYMPHONY_OK;
}

/* The stock gets all but the key, whose length as a reference or a name it might refuse. */
static int tell_stock_all_but_the_key(const struct operation *operation, const OSSL_PARAM *params)
{
    OSSL_FUNC_mac_set_ctx_params_fn *set = STOCK(operation, MAC_SET_CTX_PARAMS, mac_set_ctx_params);
    static const char *const kept[] = {OSSL_MAC_PARAM_DIGEST, OSSL_MAC_PARAM_CIPHER,
                                       OSSL_MAC_PARAM_SIZE, OSSL_MAC_PARAM_XOF,
                                       OSSL_MAC_PARAM_CUSTOM};
    OSSL_PARAM rest[COUNT_OF(kept) + 1] = {0}, *next = rest;

    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        const OSSL_PARAM *param = OSSL_PARAM_locate_const(params, kept[i]);
        if (param)
            *next++ = *param;
    }
    return !operation->stock || set(operation->stock, rest);
}

/* `key` has no bytes unless it came apart from the parameters. Then it is the one that counts. */
static int take(struct mac *mac, struct span key, const OSSL_PARAM *params)
{
    struct operation *operation = &mac->operation;

    if ((key.bytes || param_bytes(params, OSSL_MAC_PARAM_KEY, &key)) &&
        !report(operation->provider, operation_set_key(operation, key)))
        return 0;
    return report(operation->provider, note_params(mac, params)) &&
           (!operation->ours || tell_stock_all_but_the_key(operation, params));
}

/* Between messages the parameters may be meant for another key, so the next init judges them. */
static int set_ctx_params(void *context, const OSSL_PARAM params[])
{
    struct mac *mac = context;
    struct operation *operation = context;

    if (!take(mac, (struct span){0}, params))
        return 0;
    if (!operation->ours)
        return STOCK(operation, MAC_SET_CTX_PARAMS, mac_set_ctx_params)(operation->stock, params);
    return !mac->under_way || report(operation->provider, check_params(mac));
}

static int get_ctx_params(void *context, OSSL_PARAM params[])
{
    struct operation *operation = context;
    OSSL_FUNC_mac_get_ctx_params_fn *stock =
        STOCK(operation, MAC_GET_CTX_PARAMS, mac_get_ctx_params);
    OSSL_FUNC_mac_get_params_fn *constants = STOCK(operation, MAC_GET_PARAMS, mac_get_params);
    const struct mechanism *mechanism = NULL;

    if (operation->stock && !operation->key)
        return stock ? stock(operation->stock, params) : !constants || constants(params);

    symphony_status status = mechanism_of(context, &mechanism);
    if (status != SYMPHONY_OK)
        return report(operation->provider, status);
    return answer_number(params, OSSL_MAC_PARAM_SIZE, size_of(context, mechanism)) &&
           answer_number(params, OSSL_MAC_PARAM_BLOCK_SIZE, mechanism_block(mechanism));
}

static int init(void *context, const unsigned char *key, size_t key_bytes,
                const OSSL_PARAM params[])
{
    struct mac *mac = context;
    struct operation *operation = context;

    operation_end_stream(operation);
    mac->under_way = false;
    if (!take(mac, (struct span){key, key_bytes}, params))
        return 0;
    if (!operation->ours)
        return STOCK(operation, MAC_INIT, mac_init)(operation->stock, key, key_bytes, params);
    mac->under_way = report(operation->provider, check_params(mac));
    return mac->under_way;
}

#ifdef OSSL_OP_SKEYMGMT
static int opaque_init(void *context, void *key, const OSSL_PARAM params[])
{
    return init(context, opaque_bytes(key).bytes, opaque_bytes(key).length, params);
}
#endif

static symphony_status have_stream(struct mac *mac)
{
    struct operation *operation = &mac->operation;
    const struct mechanism *mechanism = NULL;

    if (operation->stream)
        return SYMPHONY_OK;
    TRY(check_own_params(mac));
    TRY(mechanism_of(mac, &mechanism));
    TRY(start(mac, mechanism, size_of(mac, mechanism), &operation->stream));

    /* Two tags with one IV would give GHASH's key away, so each message needs its own. */
    buffer_clear(&operation->buffers[IV]);
    return SYMPHONY_OK;
}

static int stock_is_ready(const struct mac *mac)
{
    return !mac->stock_lacks_iv ||
           report(mac->operation.provider,
                  fail(SYMPHONY_E_USAGE,
                       "GMAC needs a new IV: the last one was given for a key in the cluster"));
}

static int update(void *context, const unsigned char *in, size_t in_bytes)
{
    struct operation *operation = context;

    if (!operation->ours)
        return stock_is_ready(context) &&
               STOCK(operation, MAC_UPDATE, mac_update)(operation->stock, in, in_bytes);
    return report(operation->provider, have_stream(context)) &&
           report(operation->provider,
                  symphony_update(operation->stream, in, in_bytes, NULL, 0, &(size_t){0}));
}

/* The stream stays, ended, so that a second final fails and is not the tag of nothing. */
static symphony_status finish(struct mac *mac, uint8_t *out, size_t capacity, size_t *length)
{
    mac->under_way = false;
    TRY(have_stream(mac));
    if (family_of(mac) == FAMILY_KMAC) {
        TRY(symphony_set_tag(mac->operation.stream, NULL,
                             size_of(mac, mac->operation.algorithm->mechanism)));
        TRY(symphony_set_xof(mac->operation.stream, mac->xof != 0));
    }
    return symphony_finish(mac->operation.stream, out, capacity, length);
}

static int final(void *context, unsigned char *out, size_t *length, size_t capacity)
{
    struct operation *operation = context;

    if (!operation->ours)
        return stock_is_ready(context) &&
               STOCK(operation, MAC_FINAL, mac_final)(operation->stock, out, length, capacity);
    return report(operation->provider, finish(context, out, capacity, length));
}

static const OSSL_DISPATCH FUNCTIONS[] = {
    OFFER(MAC_DUPCTX, mac_dupctx, operation_copy),
    OFFER(MAC_FREECTX, mac_freectx, operation_free),
    OFFER(MAC_INIT, mac_init, init),
#ifdef OSSL_OP_SKEYMGMT
    OFFER(MAC_INIT_SKEY, mac_init_skey, opaque_init),
#endif
    OFFER(MAC_UPDATE, mac_update, update),
    OFFER(MAC_FINAL, mac_final, final),
    OFFER(MAC_GET_CTX_PARAMS, mac_get_ctx_params, get_ctx_params),
    OFFER(MAC_SET_CTX_PARAMS, mac_set_ctx_params, set_ctx_params),
    {0, NULL},
};

const struct operation_kind MACS = {OSSL_OP_MAC, sizeof(struct mac), FUNCTIONS, NUMBERS_OF(MAC)};
