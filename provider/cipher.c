#include "provider/cipher.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "provider/cipher_mode.h"
#include "provider/cipher_params.h"
#include "provider/opaque_key.h"

static const struct mode *mode_of(const struct cipher *cipher)
{
    const struct mechanism *mechanism = cipher->operation.algorithm->mechanism;

    if (mechanism->family != FAMILY_MODE)
        return mechanism->family == FAMILY_GCM ? &GCM_MODE : &WRAP_MODE;
    return mechanism_pads(mechanism) ? &BLOCK_MODE : &STREAM_MODE;
}

static void set_defaults(void *context)
{
    struct cipher *cipher = context;
    const struct mechanism *mechanism = cipher->operation.algorithm->mechanism;

    cipher->pads = true;
    if (mechanism)
        cipher->iv_bytes = mechanism->id == SYMPHONY_AES_KW    ? 8
                           : mechanism->id == SYMPHONY_AES_KWP ? 4
                                                               : mechanism->iv_bytes;
}

static symphony_status note_iv(struct cipher *cipher, struct span iv)
{
    bool gcm = cipher_id(cipher) == SYMPHONY_AES_GCM;

    if (!iv.bytes || cipher->iv_bytes == 0)
        return SYMPHONY_OK;
    if (gcm ? iv.length == 0 || iv.length > MAX_IV_BYTES : iv.length != cipher->iv_bytes)
        return fail(SYMPHONY_E_USAGE, "%s takes no IV of %zu bytes",
                    cipher->operation.algorithm->name, iv.length);
    memmove(cipher->iv, iv.bytes, cipher->iv_bytes = iv.length);
    cipher->has_iv = true;
    cipher->iv_spent = false;
    cipher->iv_user = NOBODY;
    return SYMPHONY_OK;
}

/*
 * As in the stock, an init without an IV goes back to the last one, except where that would use
 * keystream twice: CTR goes on from its next block, and GCM goes on as it was, or needs a new IV.
 */
static symphony_status restart(struct cipher *cipher, bool encrypts, bool new_key, struct span iv)
{
    bool gcm = cipher_id(cipher) == SYMPHONY_AES_GCM, turns = encrypts != cipher->encrypts;

    if (gcm && !iv.bytes && !new_key && !turns)
        return SYMPHONY_OK;
    cipher->encrypts = encrypts;
    cipher->failure = SYMPHONY_OK;
    cipher->used = 0;
    if (encrypts || turns)
        cipher->tag_bytes = 0;
    if (gcm)
        gcm_abandon(cipher);
    operation_end_stream(&cipher->operation);
    buffer_clear(cipher_pending(cipher));
    TRY(note_iv(cipher, iv));
    if (iv.bytes || cipher_id(cipher) != SYMPHONY_AES_CTR)
        memcpy(cipher->feedback, cipher->iv, BLOCK_BYTES);
    return SYMPHONY_OK;
}

static symphony_status take_key(struct operation *operation, struct span bytes)
{
    TRY(operation_set_key(operation, bytes));

    const symphony_key_info *key = operation->key ? operation->key->info : NULL;
    if (!key || key_type_bytes(key->type) == operation->algorithm->key_bytes)
        return SYMPHONY_OK;
    describe_failure("key '%s' is of type %s, which %s does not take", key->name,
                     key_type_name(key->type), operation->algorithm->name);
    key_release(operation->key);
    operation->key = NULL;
    return SYMPHONY_E_USAGE;
}

static int try_init(struct cipher *cipher, bool encrypts, struct span key, struct span iv,
                    const OSSL_PARAM *params)
{
    struct operation *operation = &cipher->operation;
    OSSL_FUNC_cipher_encrypt_init_fn *stock =
        encrypts ? STOCK(operation, CIPHER_ENCRYPT_INIT, cipher_encrypt_init)
                 : STOCK(operation, CIPHER_DECRYPT_INIT, cipher_decrypt_init);

    if (key.bytes && !report(operation->provider, take_key(operation, key)))
        return 0;

    struct span raw = operation->ours ? (struct span){0} : key;
    if (operation->stock &&
        !stock(operation->stock, raw.bytes, raw.length, iv.bytes, iv.length, params))
        return 0;
    return !operation->algorithm->mechanism ||
           (report(operation->provider, restart(cipher, encrypts, key.bytes != NULL, iv)) &&
            report(operation->provider, cipher_note_params(cipher, params)));
}

/* One that fails may have taken the key and not the IV, so no data may follow it. */
static int init(struct cipher *cipher, bool encrypts, struct span key, struct span iv,
                const OSSL_PARAM *params)
{
    if (try_init(cipher, encrypts, key, iv, params))
        return 1;
    cipher->failure = SYMPHONY_E_USAGE;
    snprintf(cipher->cause, sizeof cipher->cause, "the last init failed: give a key and IV again");
    return 0;
}

static int encrypt_init(void *context, const unsigned char *key, size_t key_bytes,
                        const unsigned char *iv, size_t iv_bytes, const OSSL_PARAM params[])
{
    return init(context, true, (struct span){key, key_bytes}, (struct span){iv, iv_bytes}, params);
}

static int decrypt_init(void *context, const unsigned char *key, size_t key_bytes,
                        const unsigned char *iv, size_t iv_bytes, const OSSL_PARAM params[])
{
    return init(context, false, (struct span){key, key_bytes}, (struct span){iv, iv_bytes}, params);
}

#ifdef OSSL_OP_SKEYMGMT
static int encrypt_opaque_init(void *context, void *key, const unsigned char *iv, size_t iv_bytes,
                               const OSSL_PARAM params[])
{
    return init(context, true, opaque_bytes(key), (struct span){iv, iv_bytes}, params);
}

static int decrypt_opaque_init(void *context, void *key, const unsigned char *iv, size_t iv_bytes,
                               const OSSL_PARAM params[])
{
    return init(context, false, opaque_bytes(key), (struct span){iv, iv_bytes}, params);
}
#endif

static symphony_status run_mode(struct cipher *cipher, const struct span *in, struct output *out)
{
    const struct mode *mode = mode_of(cipher);

    TRY(cipher_claim_iv(cipher));
    if (in)
        return mode->update(cipher, *in, out);
    return mode->final ? mode->final(cipher, out) : SYMPHONY_OK;
}

/* Runs an update, or with a NULL `in` the final step. After a failure, all steps fail alike. */
static symphony_status step(struct cipher *cipher, const struct span *in, struct output *out)
{
    TRY(operation_needs_key(&cipher->operation));
    if (cipher->failure != SYMPHONY_OK)
        return fail(cipher->failure, "%s", cipher->cause);

    cipher->failure = run_mode(cipher, in, out);
    if (cipher->failure != SYMPHONY_OK) {
        snprintf(cipher->cause, sizeof cipher->cause, "%s", failure_text());
        out->length = 0;
    }
    return cipher->failure;
}

/*
 * OpenSSL's cipher BIO can take a failed update for the end of the data, and `openssl cms` then
 * succeeds with a short output. It never misses a failed final. So decryption fails only there, if
 * the caller is sure to get there: it needs the padding, or it is the openssl command.
 */
static bool fails_only_at_the_end(const struct cipher *cipher)
{
    if (cipher->encrypts || !cipher->operation.key || mode_of(cipher) == &WRAP_MODE)
        return false;
    return (mode_of(cipher) == &BLOCK_MODE && cipher->pads) ||
           strcmp(program_invocation_short_name, "openssl") == 0;
}

static int update(void *context, unsigned char *out, size_t *length, size_t capacity,
                  const unsigned char *in, size_t in_bytes)
{
    struct operation *operation = context;
    struct output output = {out, capacity};

    if (!operation->ours)
        return report(operation->provider, cipher_claim_iv(context)) &&
               STOCK(operation, CIPHER_UPDATE, cipher_update)(operation->stock, out, length,
                                                              capacity, in, in_bytes);

    symphony_status status = step(context, &(struct span){in, in_bytes}, &output);
    *length = output.length;
    return fails_only_at_the_end(context) || report(operation->provider, status);
}

static int final(void *context, unsigned char *out, size_t *length, size_t capacity)
{
    struct operation *operation = context;
    struct output output = {out, capacity};

    if (!operation->ours)
        return report(operation->provider, cipher_claim_iv(context)) &&
               STOCK(operation, CIPHER_FINAL, cipher_final)(operation->stock, out, length,
                                                            capacity);

    symphony_status status = step(context, NULL, &output);
    *length = output.length;
    return report(operation->provider, status);
}

/* EVP_Cipher(): no padding, and no input means the end. */
static int unpadded(void *context, unsigned char *out, size_t *length, size_t capacity,
                    const unsigned char *in, size_t in_bytes)
{
    struct cipher *cipher = context;
    struct operation *operation = context;
    OSSL_FUNC_cipher_cipher_fn *stock = STOCK(operation, CIPHER_CIPHER, cipher_cipher);
    struct output output = {out, capacity};
    bool pads = cipher->pads;

    if (!operation->ours && stock)
        return report(operation->provider, cipher_claim_iv(cipher)) &&
               stock(operation->stock, out, length, capacity, in, in_bytes);
    if (!operation->ours)
        return in ? update(context, out, length, capacity, in, in_bytes)
                  : final(context, out, length, capacity);

    cipher->pads = false;
    symphony_status status = step(cipher, in ? &(struct span){in, in_bytes} : NULL, &output);
    cipher->pads = pads;
    *length = output.length;
    return report(operation->provider, status);
}

static const OSSL_DISPATCH FUNCTIONS[] = {
    OFFER(CIPHER_DUPCTX, cipher_dupctx, operation_copy),
    OFFER(CIPHER_FREECTX, cipher_freectx, operation_free),
    OFFER(CIPHER_ENCRYPT_INIT, cipher_encrypt_init, encrypt_init),
    OFFER(CIPHER_DECRYPT_INIT, cipher_decrypt_init, decrypt_init),
#ifdef OSSL_OP_SKEYMGMT
    OFFER(CIPHER_ENCRYPT_SKEY_INIT, cipher_encrypt_skey_init, encrypt_opaque_init),
    OFFER(CIPHER_DECRYPT_SKEY_INIT, cipher_decrypt_skey_init, decrypt_opaque_init),
#endif
    OFFER(CIPHER_UPDATE, cipher_update, update),
    OFFER(CIPHER_FINAL, cipher_final, final),
    OFFER(CIPHER_CIPHER, cipher_cipher, unpadded),
    OFFER(CIPHER_GET_CTX_PARAMS, cipher_get_ctx_params, cipher_get_params),
    OFFER(CIPHER_SET_CTX_PARAMS, cipher_set_ctx_params, cipher_set_params),
    {0, NULL},
};

const struct operation_kind CIPHERS = {OSSL_OP_CIPHER, sizeof(struct cipher), FUNCTIONS,
                                       NUMBERS_OF(CIPHER), set_defaults};
