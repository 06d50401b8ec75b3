/*
 * TPM2_EncryptDecrypt and TPM2_EncryptDecrypt2.
 *
 * Here and for MACs, libtpms first runs the command on the wrapped bytes as if they were the key.
 * That makes all its checks, with its own error codes. The cluster's result then replaces that
 * one, and a command that fails has no output.
 */
#include <string.h>

#include "vtpm/root.h"
#include "vtpm/secret.h"

HOOK(EncryptDecryptShared);

static void count_up(uint8_t counter[BLOCK_BYTES], size_t blocks)
{
    for (size_t i = BLOCK_BYTES, carry = blocks; i-- > 0; carry >>= 8) {
        carry += counter[i];
        counter[i] = (uint8_t)carry;
    }
}

/*
 * Makes `iv` the one that continues a message of `length` bytes. `in` and `out` are its last
 * block, the input filled up with zeros, so that the rest of the output is keystream.
 */
static void advance_iv(uint8_t iv[BLOCK_BYTES], tpm_alg mode, bool decrypt, size_t length,
                       const uint8_t *in, const uint8_t *out)
{
    if (mode == TPM_ALG_CTR) {
        count_up(iv, divide_up(length, BLOCK_BYTES));
        return;
    }
    memcpy(iv, out, BLOCK_BYTES);
    if (mode == TPM_ALG_OFB)
        xor_bytes(iv, in, BLOCK_BYTES);
    else if (decrypt)
        memcpy(iv, in, (length - 1) % BLOCK_BYTES + 1);
}

static symphony_status transform(const struct tpm_object *key, tpm_alg mode, bool decrypt,
                                 const struct tpm_iv *iv, const struct tpm_data *data,
                                 struct tpm_cipher_output *out)
{
    struct secret secret = secret_of(key);
    uint8_t padded[TPM_DATA_BYTES] = {0};
    size_t length = round_up(data->size, BLOCK_BYTES), last = length - BLOCK_BYTES;
    symphony_stream *stream = NULL;

    memcpy(padded, data->bytes, data->size);
    TRY(secret_start(&secret, mode, decrypt ? SYMPHONY_DECRYPT : SYMPHONY_ENCRYPT, SPAN_OF(*iv),
                     &stream));
    symphony_status status = stream_complete(stream, (struct span){padded, length}, out->data.bytes,
                                             sizeof out->data.bytes, &length);
    symphony_stream_free(stream);

    out->iv = *iv;
    if (mode != TPM_ALG_ECB)
        advance_iv(out->iv.bytes, mode, decrypt, data->size, padded + last, out->data.bytes + last);
    return status;
}

tpm_rc __wrap_EncryptDecryptShared(uint32_t handle, uint8_t decrypt, tpm_alg mode,
                                   struct tpm_iv *iv, struct tpm_data *data,
                                   struct tpm_cipher_output *out)
{
    const struct tpm_object *key = HandleToObject(handle);

    tpm_rc result = __real_EncryptDecryptShared(handle, decrypt, mode, iv, data, out);
    if (result != TPM_RC_SUCCESS || !holds_wrapped(key) || data->size == 0)
        return result;
    return guest_result(transform(key, mode == TPM_ALG_NULL ? key->public.cipher.mode : mode,
                                  decrypt, iv, data, out));
}
