/* TPM2_HMAC, TPM2_MAC and the signatures of keyed hashes. libtpms goes first, as in cipher.c. */
#include "vtpm/root.h"
#include "vtpm/secret.h"

HOOK(TPM2_MAC);
HOOK(CryptSign);
HOOK(CryptValidateSignature);

/* With SYMPHONY_MAC it writes the tag, and with SYMPHONY_VERIFY it reads it. */
static symphony_status authenticate(const struct tpm_object *key, tpm_alg algorithm,
                                    symphony_usage usage, struct span message, uint8_t *tag,
                                    size_t tag_bytes)
{
    struct secret secret = secret_of(key);
    symphony_stream *stream = NULL;
    size_t length = 0;

    TRY(secret_start(&secret, algorithm, usage, (struct span){0}, &stream));
    symphony_status status =
        symphony_set_tag(stream, usage == SYMPHONY_VERIFY ? tag : NULL, tag_bytes);
    if (status == SYMPHONY_OK)
        status = stream_complete(stream, message, tag, tag_bytes, &length);
    symphony_stream_free(stream);
    return status;
}

tpm_rc __wrap_TPM2_MAC(struct tpm_mac_input *in, struct tpm_digest *out)
{
    const struct tpm_object *key = HandleToObject(in->handle);

    tpm_rc result = __real_TPM2_MAC(in, out);
    if (result != TPM_RC_SUCCESS || !holds_wrapped(key))
        return result;
    return guest_result(
        authenticate(key, in->algorithm, SYMPHONY_MAC, SPAN_OF(in->data), out->bytes, out->size));
}

tpm_rc __wrap_CryptSign(struct tpm_object *key, struct tpm_scheme *scheme,
                        struct tpm_digest *digest, struct tpm_signature *signature)
{
    tpm_rc result = __real_CryptSign(key, scheme, digest, signature);

    if (result != TPM_RC_SUCCESS || !holds_wrapped(key) || signature->algorithm == TPM_ALG_NULL)
        return result;
    return guest_result(authenticate(key, signature->hash, SYMPHONY_MAC, SPAN_OF(*digest),
                                     signature->bytes, CryptHashGetDigestSize(signature->hash)));
}

/* TPM2_PolicySigned takes any keyed hash as its key. Sealed data is unwrapped for that moment. */
static tpm_rc validate_with_sealed_data(uint32_t handle, struct tpm_digest *digest,
                                        struct tpm_signature *signature)
{
    struct tpm_object *key = HandleToObject(handle);
    struct tpm_secret wrapped = key->sensitive.secret;

    tpm_rc result = guest_result(secret_convert(&key->public, &key->sensitive, SYMPHONY_UNWRAP));
    if (result == TPM_RC_SUCCESS)
        result = __real_CryptValidateSignature(handle, digest, signature);
    key->sensitive.secret = wrapped;
    return result;
}

tpm_rc __wrap_CryptValidateSignature(uint32_t handle, struct tpm_digest *digest,
                                     struct tpm_signature *signature)
{
    struct tpm_object *key = HandleToObject(handle);

    if (!holds_wrapped(key))
        return __real_CryptValidateSignature(handle, digest, signature);
    if (key->public.type != TPM_ALG_KEYEDHASH || signature->algorithm != TPM_ALG_HMAC)
        return signature->algorithm == TPM_ALG_NULL ? TPM_RC_SIGNATURE : TPM_RC_SCHEME;
    if (is_sealed_data(&key->public))
        return validate_with_sealed_data(handle, digest, signature);

    /* libtpms is shown the MAC that it expects, so that only a wrong scheme can fail there. */
    struct tpm_signature expected;
    tpm_rc result = __real_CryptSign(key, &(struct tpm_scheme){TPM_ALG_HMAC, signature->hash},
                                     digest, &expected);
    if (result == TPM_RC_SUCCESS)
        result = __real_CryptValidateSignature(handle, digest, &expected);
    if (result != TPM_RC_SUCCESS)
        return result;

    symphony_status status =
        authenticate(key, signature->hash, SYMPHONY_VERIFY, SPAN_OF(*digest), signature->bytes,
                     CryptHashGetDigestSize(signature->hash));
    return status == SYMPHONY_E_VERDICT ? TPM_RC_SIGNATURE : guest_result(status);
}
