#include "tests/ledger/cheap_signatures.h"

#include <sodium.h>

#include "proto/signer.h"
#include "tests/ledger/expect.h"

WRAPPED(signer_sign);
WRAPPED(identity_signed);

bool real_signatures;
size_t signatures_checked;

static void stand_in(uint8_t signature[SIGNATURE_BYTES], const uint8_t digest[DIGEST_BYTES],
                     const uint8_t identity[PUBLIC_KEY_BYTES])
{
    static const uint8_t key[crypto_shorthash_KEYBYTES] = "only known here";
    uint8_t input[PUBLIC_KEY_BYTES + DIGEST_BYTES];

    memcpy(input, identity, PUBLIC_KEY_BYTES);
    memcpy(input + PUBLIC_KEY_BYTES, digest, DIGEST_BYTES);
    memset(signature, 0, SIGNATURE_BYTES);
    crypto_shorthash(signature, input, sizeof input, key);
}

void __wrap_signer_sign(const struct signer *signer, const uint8_t digest[DIGEST_BYTES],
                        uint8_t signature[SIGNATURE_BYTES])
{
    if (real_signatures)
        __real_signer_sign(signer, digest, signature);
    else
        stand_in(signature, digest, signer->identity);
}

bool __wrap_identity_signed(const uint8_t identity[PUBLIC_KEY_BYTES],
                            const uint8_t digest[DIGEST_BYTES],
                            const uint8_t signature[SIGNATURE_BYTES])
{
    uint8_t right[SIGNATURE_BYTES];

    signatures_checked++;
    if (real_signatures)
        return __real_identity_signed(identity, digest, signature);
    stand_in(right, digest, identity);
    return memcmp(right, signature, sizeof right) == 0;
}
