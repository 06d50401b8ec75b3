#include "mpcd/store/sealing.h"

#include <sodium.h>

#define NONCE_BYTES crypto_aead_xchacha20poly1305_ietf_NPUBBYTES
#define TAG_BYTES crypto_aead_xchacha20poly1305_ietf_ABYTES

void seal(struct buffer *sealed, const uint8_t key[SECRET_BYTES], struct span associated,
          struct span plain)
{
    uint8_t *nonce = put_space(sealed, NONCE_BYTES + plain.length + TAG_BYTES);

    if (!nonce)
        return;
    randombytes_buf(nonce, NONCE_BYTES);
    crypto_aead_xchacha20poly1305_ietf_encrypt(nonce + NONCE_BYTES, NULL, plain.bytes, plain.length,
                                               associated.bytes, associated.length, NULL, nonce,
                                               key);
}

bool unseal(struct buffer *plain, const uint8_t key[SECRET_BYTES], struct span associated,
            struct span sealed)
{
    struct reader reader = reader_of(sealed);
    struct span nonce = get_span(&reader, NONCE_BYTES);

    if (reader.failed || reader.rest.length < TAG_BYTES)
        return false;

    uint8_t *out = put_space(plain, reader.rest.length - TAG_BYTES);
    return out && crypto_aead_xchacha20poly1305_ietf_decrypt(
                      out, NULL, NULL, reader.rest.bytes, reader.rest.length, associated.bytes,
                      associated.length, nonce.bytes, key) == 0;
}
