/*
 * HKDF and KBKDF from a key in the cluster. A key that derives makes a child, which is exported. An
 * ordinary key allows the MAC, on which KBKDF and HKDF's expansion are run as any caller could.
 */
#include "provider/kdf_derive.h"

#include <openssl/evp.h>
#include <openssl/kdf.h>
#include <sodium.h>
#include <string.h>
#include <strings.h>

#include "proto/key_source.h"
#include "provider/stock.h"

#define MAX_HKDF_BLOCKS 255

static symphony_status by_child(const struct key *parent, const symphony_derivation *how,
                                uint8_t *out, size_t length)
{
    symphony_key_spec spec = passing_key(length);
    symphony_key *child = NULL;

    TRY(symphony_key_derive(parent->client, parent->info->name, &spec, parent->handle, how,
                            &child));
    return read_passing_key(parent, child, out, length, &length);
}

static void put_block_input(struct buffer *input, const symphony_derivation *how,
                            struct span previous, size_t number)
{
    bool hkdf = how->mechanism == SYMPHONY_HKDF;

    buffer_clear(input);
    put_bytes(input, previous.bytes, hkdf ? previous.length : 0);
    for (size_t i = how->counter_bytes; i-- > 0;)
        put_u8(input, (uint8_t)(number >> 8 * i));
    put_bytes(input, how->context, how->context_bytes);
    if (hkdf)
        put_u8(input, (uint8_t)number);
}

static symphony_status by_mac(const struct key *key, const symphony_derivation *how, uint8_t *out,
                              size_t length)
{
    symphony_params params = {sizeof params, how->prf, SYMPHONY_MAC};
    uint8_t block[EVP_MAX_MD_SIZE];
    symphony_message message = {sizeof message, .out = block, sizeof block};
    symphony_status status = SYMPHONY_OK;
    struct buffer input = {0};

    for (size_t done = 0, number = 1; done < length && status == SYMPHONY_OK; number++) {
        put_block_input(&input, how, (struct span){block, message.out_bytes}, number);
        message.in = input.bytes;
        message.in_bytes = input.length;
        status = input.failed ? out_of_memory()
                              : symphony_many(key->client, key->handle, &params, &message, 1);
        memcpy(out + done, block, min_size(message.out_bytes, length - done));
        done += message.out_bytes;
    }
    sodium_memzero(block, sizeof block);
    buffer_free(&input);
    return status;
}

static symphony_status run(const struct key *key, const symphony_derivation *how, uint8_t *out,
                           size_t length)
{
    bool hkdf = how->mechanism == SYMPHONY_HKDF;
    uint64_t most_blocks = hkdf ? MAX_HKDF_BLOCKS : (1ULL << 8 * how->counter_bytes) - 1;

    if (length == 0 || length > most_blocks * mechanism_find(how->prf)->tag_bytes)
        return fail(SYMPHONY_E_USAGE, "this derivation cannot give %zu bytes", length);
    if ((key->info->usages & SYMPHONY_DERIVE) || (hkdf && !how->expand_only))
        return by_child(key, how, out, length);
    return by_mac(key, how, out, length);
}

static symphony_status hkdf(const struct kdf *kdf, uint8_t *out, size_t length)
{
    const struct buffer *salt = &kdf->operation.buffers[SALT],
                        *info = &kdf->operation.buffers[INFO];
    symphony_derivation how = {sizeof how,
                               SYMPHONY_HKDF,
                               0,
                               salt->bytes,
                               salt->length,
                               info->bytes,
                               info->length,
                               .expand_only = kdf->stages == EVP_KDF_HKDF_MODE_EXPAND_ONLY,
                               .extract_only = kdf->stages == EVP_KDF_HKDF_MODE_EXTRACT_ONLY};

    TRY(hmac_of_digest(kdf->digest, &how.prf));
    return run(kdf->operation.key, &how, out, length);
}

static symphony_status prf_of(const struct kdf *kdf, symphony_mechanism *prf)
{
    const char *mac = without_own_prefix(kdf->mac);

    if (strcasecmp(mac, "HMAC") == 0)
        return hmac_of_digest(kdf->digest, prf);
    if (strcasecmp(mac, "CMAC") != 0)
        return fail(SYMPHONY_E_USAGE, "the cluster's KBKDF needs mac:HMAC or mac:CMAC");
    *prf = SYMPHONY_AES_CMAC;
    return check_cipher_name(kdf->cipher, "CBC", kdf->operation.key->info);
}

static symphony_status kbkdf(const struct kdf *kdf, uint8_t *out, size_t length)
{
    const struct buffer *label = &kdf->operation.buffers[SALT],
                        *context = &kdf->operation.buffers[INFO];
    symphony_derivation how = {sizeof how, SYMPHONY_KBKDF,
                               .counter_bytes = (uint32_t)(kdf->counter_bits / 8)};
    struct buffer fixed = {0};

    TRY(prf_of(kdf, &how.prf));
    put_bytes(&fixed, label->bytes, label->length);
    if (kdf->with_separator)
        put_u8(&fixed, 0);
    put_bytes(&fixed, context->bytes, context->length);
    if (kdf->with_length)
        put_u32(&fixed, (uint32_t)(8 * length));
    how.context = fixed.bytes;
    how.context_bytes = fixed.length;

    symphony_status status =
        fixed.failed ? out_of_memory() : run(kdf->operation.key, &how, out, length);
    buffer_free(&fixed);
    return status;
}

static symphony_status check_hkdf(const struct kdf *kdf)
{
    if (kdf->stages > EVP_KDF_HKDF_MODE_EXPAND_ONLY)
        return fail(SYMPHONY_E_USAGE, "HKDF has no mode %zu", kdf->stages);
    return kdf->digest[0] ? hmac_of_digest(kdf->digest, &(symphony_mechanism){0}) : SYMPHONY_OK;
}

static symphony_status check_kbkdf(const struct kdf *kdf)
{
    bool awaits_digest = strcasecmp(without_own_prefix(kdf->mac), "HMAC") == 0 && !kdf->digest[0];

    if (strcasecmp(kdf->mode, "COUNTER") != 0 || kdf->counter_bits % 8 != 0 ||
        kdf->counter_bits == 0 || kdf->counter_bits > 32)
        return fail(SYMPHONY_E_USAGE,
                    "the cluster's KBKDF is in counter mode, with 8, 16, 24 or 32 bits");
    return !kdf->mac[0] || awaits_digest ? SYMPHONY_OK : prf_of(kdf, &(symphony_mechanism){0});
}

symphony_status kdf_check(const struct kdf *kdf)
{
    const struct operation *operation = &kdf->operation;

    if ((operation->key->info->usages & SYMPHONY_DERIVE) &&
        operation->buffers[SALT].length + operation->buffers[INFO].length > MAX_KDF_INPUT_BYTES)
        return fail(SYMPHONY_E_USAGE,
                    "a label, context, salt and info have %d bytes at most in all",
                    MAX_KDF_INPUT_BYTES);
    return operation->algorithm->mechanism->id == SYMPHONY_HKDF ? check_hkdf(kdf)
                                                                : check_kbkdf(kdf);
}

symphony_status kdf_derive(const struct kdf *kdf, uint8_t *out, size_t length)
{
    TRY(operation_needs_key(&kdf->operation));
    TRY(kdf_check(kdf));
    return (kdf->operation.algorithm->mechanism->id == SYMPHONY_HKDF ? hkdf : kbkdf)(kdf, out,
                                                                                     length);
}
