#include "tests/ledger/cheap_signatures.h"

#include <sodium.h>

#include "tests/ledger/expect.h"

WRAPPED(crypto_sign_detached);
WRAPPED(crypto_sign_verify_detached);

bool real_signatures;
size_t signatures_checked;

static void stand_in(uint8_t signature[crypto_sign_BYTES], const uint8_t *digest, size_t length,
                     const uint8_t *public_key)
{
    static const uint8_t key[crypto_shorthash_KEYBYTES] = "only known here";
    uint8_t input[crypto_sign_PUBLICKEYBYTES + DIGEST_BYTES];

    EXPECT(length == DIGEST_BYTES, "something other than a digest is signed");
    memcpy(input, public_key, crypto_sign_PUBLICKEYBYTES);
    memcpy(input + crypto_sign_PUBLICKEYBYTES, digest, DIGEST_BYTES);
    memset(signature, 0, crypto_sign_BYTES);
    crypto_shorthash(signature, input, sizeof input, key);
}

int __wrap_crypto_sign_detached(unsigned char *signature, unsigned long long *signature_length,
                                const unsigned char *message, unsigned long long length,
                                const unsigned char *secret)
{
    uint8_t public_key[crypto_sign_PUBLICKEYBYTES];

    if (real_signatures)
        return __real_crypto_sign_detached(signature, signature_length, message, length, secret);
    crypto_sign_ed25519_sk_to_pk(public_key, secret);
    stand_in(signature, message, length, public_key);
    return 0;
}

int __wrap_crypto_sign_verify_detached(const unsigned char *signature, const unsigned char *message,
                                       unsigned long long length, const unsigned char *public_key)
{
    uint8_t right[crypto_sign_BYTES];

    signatures_checked++;
    if (real_signatures)
        return __real_crypto_sign_verify_detached(signature, message, length, public_key);
    stand_in(right, message, length, public_key);
    return memcmp(right, signature, sizeof right) == 0 ? 0 : -1;
}
