#include "vtpm/secret.h"

#include "proto/digest.h"
#include "vtpm/root.h"

static const struct {
    tpm_alg algorithm;
    symphony_mechanism mechanism;
} ALGORITHMS[] = {
    {TPM_ALG_ECB, SYMPHONY_AES_ECB},        {TPM_ALG_CBC, SYMPHONY_AES_CBC},
    {TPM_ALG_CFB, SYMPHONY_AES_CFB},        {TPM_ALG_OFB, SYMPHONY_AES_OFB},
    {TPM_ALG_CTR, SYMPHONY_AES_CTR},        {TPM_ALG_CMAC, SYMPHONY_AES_CMAC},
    {TPM_ALG_SHA1, SYMPHONY_HMAC_SHA1},     {TPM_ALG_SHA256, SYMPHONY_HMAC_SHA256},
    {TPM_ALG_SHA384, SYMPHONY_HMAC_SHA384}, {TPM_ALG_SHA512, SYMPHONY_HMAC_SHA512},
};

bool is_protected(const struct tpm_public *public, const struct tpm_sensitive *sensitive)
{
    bool parent = (public->attributes & TPMA_RESTRICTED) && (public->attributes & TPMA_DECRYPT);

    return (public->type == TPM_ALG_SYMCIPHER || public->type == TPM_ALG_KEYEDHASH) && !parent &&
           sensitive->secret.size > 0;
}

bool holds_wrapped(const struct tpm_object *object)
{
    return object && !(object->flags & PUBLIC_ONLY) &&
           is_protected(&object->public, &object->sensitive);
}

bool is_sealed_data(const struct tpm_public *public)
{
    return public->type == TPM_ALG_KEYEDHASH && !(public->attributes & (TPMA_SIGN | TPMA_DECRYPT));
}

/* The public area decides, and the name of an object pins that. */
static symphony_wrap_class class_of(const struct tpm_public *public)
{
    if (is_sealed_data(public))
        return SYMPHONY_WRAPPED_DATA;
    return public->attributes & TPMA_FIXED_TPM ? SYMPHONY_WRAPPED_FIXED_KEY
                                               : SYMPHONY_WRAPPED_EXPORTABLE_KEY;
}

static symphony_key_type type_of(const struct tpm_public *public)
{
    if (public->type == TPM_ALG_KEYEDHASH)
        return SYMPHONY_KEY_SECRET;
    return public->cipher.bits == 128   ? SYMPHONY_KEY_AES_128
           : public->cipher.bits == 192 ? SYMPHONY_KEY_AES_192
                                        : SYMPHONY_KEY_AES_256;
}

/*
 * Every daemon sees a tweak. With the seed itself, one of them could test guesses of a weak secret
 * against the public area, which has a hash of the two.
 */
static struct tpm_digest tweak_of(const struct tpm_sensitive *sensitive)
{
    struct tpm_digest tweak = {DIGEST_BYTES};

    if (root.mark.version == MARK_SEED_AS_TWEAK)
        return sensitive->seed;
    digest_of(tweak.bytes, "symphony vtpm tweak", SPAN_OF(sensitive->seed));
    return tweak;
}

struct secret secret_of(const struct tpm_object *object)
{
    return (struct secret){class_of(&object->public), type_of(&object->public),
                           tweak_of(&object->sensitive), object->sensitive.secret};
}

symphony_status secret_convert(const struct tpm_public *public, struct tpm_sensitive *sensitive,
                               symphony_usage usage)
{
    struct tpm_secret *secret = &sensitive->secret;
    struct tpm_digest selector = tweak_of(sensitive);
    symphony_tweak tweak = {sizeof tweak, class_of(public), type_of(public), selector.bytes,
                            selector.size};
    struct tpm_secret converted = {secret->size};

    TRY(symphony_tweaked_wrap(root_client(), root.key, &tweak, usage, secret->bytes, secret->size,
                              converted.bytes));
    *secret = converted;
    return SYMPHONY_OK;
}

symphony_status secret_start(const struct secret *key, tpm_alg algorithm, symphony_usage usage,
                             struct span iv, symphony_stream **stream)
{
    symphony_tweak tweak = {sizeof tweak, key->wrap_class, key->type, key->tweak.bytes,
                            key->tweak.size};
    symphony_params params = {.size = sizeof params,
                              .usage = usage,
                              .flags = SYMPHONY_NO_PADDING,
                              .iv = iv.bytes,
                              .iv_bytes = iv.length};
    symphony_key *handle = NULL;

    /* An algorithm that is not in the table leaves no mechanism, which the library refuses. */
    for (size_t i = 0; i < COUNT_OF(ALGORITHMS); i++)
        if (ALGORITHMS[i].algorithm == algorithm)
            params.mechanism = ALGORITHMS[i].mechanism;
    TRY(symphony_key_open_wrapped(root.key, &tweak, key->value.bytes, key->value.size, &handle));

    symphony_status status = symphony_start(root_client(), handle, &params, stream);
    symphony_key_free(handle);
    return status;
}

symphony_status stream_complete(symphony_stream *stream, struct span in, uint8_t *out,
                                size_t capacity, size_t *length)
{
    size_t early = 0;

    TRY(symphony_update(stream, in.bytes, in.length, out, capacity, &early));
    TRY(symphony_finish(stream, out + early, capacity - early, length));
    *length += early;
    return SYMPHONY_OK;
}
