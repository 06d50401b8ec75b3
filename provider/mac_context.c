#include "provider/mac_context.h"

#include <string.h>
#include <strings.h>

#include "provider/stock.h"

symphony_status mac_mechanism(const struct mac *mac, const struct mechanism **mechanism)
{
    symphony_mechanism id = mac->operation.algorithm->mechanism->id;

    if (mac_family(mac) == FAMILY_HMAC)
        TRY(hmac_of_digest(mac->digest, &id));
    *mechanism = mechanism_find(id);
    return SYMPHONY_OK;
}

size_t mac_size(const struct mac *mac, const struct mechanism *mechanism)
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
    if (mac_family(mac) == FAMILY_KMAC && mac->has_size)
        return mechanism_check_tag(mac->operation.algorithm->mechanism, SYMPHONY_MAC, mac->size);
    if (mac_family(mac) == FAMILY_KMAC || mac_family(mac) == FAMILY_HMAC)
        return SYMPHONY_OK;
    return check_cipher_name(mac->cipher, mac_family(mac) == FAMILY_GCM ? "GCM" : "CBC",
                             mac->operation.key->info);
}

/*
 * Refuses now what the first data would, by starting a stream, which is local. A digest, IV or size
 * that is missing is no fault yet: it may be set after the init.
 */
symphony_status mac_check_params(const struct mac *mac)
{
    const struct mechanism *mechanism = NULL;
    symphony_stream *trial = NULL;

    TRY(check_own_params(mac));
    if ((mac_family(mac) == FAMILY_HMAC && !mac->digest[0]) ||
        (mac_family(mac) == FAMILY_GCM && mac->operation.buffers[IV].length == 0))
        return SYMPHONY_OK;
    TRY(mac_mechanism(mac, &mechanism));

    size_t tag_bytes = mac_size(mac, mechanism);
    if (mac_family(mac) == FAMILY_KMAC && !mac->has_size)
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
    if (mac_family(mac) == FAMILY_HMAC)
        TRY(param_name(params, OSSL_MAC_PARAM_DIGEST, digest));
    if (mac_family(mac) == FAMILY_KMAC)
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

symphony_status mac_note_params(struct mac *mac, const OSSL_PARAM *params)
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
    if (mac_family(mac) == FAMILY_KMAC)
        TRY(param_buffer(params, OSSL_MAC_PARAM_CUSTOM, &operation->buffers[CUSTOM]));
    return mac_family(mac) == FAMILY_GCM ? note_iv(mac, params) : SYMPHONY_OK;
}

symphony_status mac_have_stream(struct mac *mac)
{
    struct operation *operation = &mac->operation;
    const struct mechanism *mechanism = NULL;

    if (operation->stream)
        return SYMPHONY_OK;
    TRY(check_own_params(mac));
    TRY(mac_mechanism(mac, &mechanism));
    TRY(start(mac, mechanism, mac_size(mac, mechanism), &operation->stream));

    /* Two tags with one IV would give GHASH's key away, so each message needs its own. */
    buffer_clear(&operation->buffers[IV]);
    return SYMPHONY_OK;
}
