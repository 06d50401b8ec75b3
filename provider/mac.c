#include "provider/mac.h"

#include "provider/mac_context.h"
#include "provider/opaque_key.h"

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
    return report(operation->provider, mac_note_params(mac, params)) &&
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
    return !mac->under_way || report(operation->provider, mac_check_params(mac));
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

    symphony_status status = mac_mechanism(context, &mechanism);
    if (status != SYMPHONY_OK)
        return report(operation->provider, status);
    return answer_number(params, OSSL_MAC_PARAM_SIZE, mac_size(context, mechanism)) &&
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
    mac->under_way = report(operation->provider, mac_check_params(mac));
    return mac->under_way;
}

#ifdef OSSL_OP_SKEYMGMT
static int opaque_init(void *context, void *key, const OSSL_PARAM params[])
{
    return init(context, opaque_bytes(key).bytes, opaque_bytes(key).length, params);
}
#endif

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
    return report(operation->provider, mac_have_stream(context)) &&
           report(operation->provider,
                  symphony_update(operation->stream, in, in_bytes, NULL, 0, &(size_t){0}));
}

/* The stream stays, ended, so that a second final fails and is not the tag of nothing. */
static symphony_status finish(struct mac *mac, uint8_t *out, size_t capacity, size_t *length)
{
    mac->under_way = false;
    TRY(mac_have_stream(mac));
    if (mac_family(mac) == FAMILY_KMAC) {
        TRY(symphony_set_tag(mac->operation.stream, NULL,
                             mac_size(mac, mac->operation.algorithm->mechanism)));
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
