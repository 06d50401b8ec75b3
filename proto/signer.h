/*
 * A host signs with its X25519 identity itself, so whoever has pinned that can check a signature
 * without asking anybody. This is XEdDSA (Perrin, 2016) with the deterministic nonce of Ed25519,
 * and any Ed25519 verifier accepts it under edwards_key().
 *
 * Only labelled digests are ever signed, so that no signature can stand in for another.
 */
#ifndef PROTO_SIGNER_H
#define PROTO_SIGNER_H

#include "proto/identity.h"

#define SIGNATURE_BYTES 64

/* The owner wipes it. */
struct signer {
    uint8_t identity[PUBLIC_KEY_BYTES];
    uint8_t point[PUBLIC_KEY_BYTES]; /* the same, as an Ed25519 key */
    uint8_t scalar[SECRET_BYTES];
    uint8_t nonce_key[SECRET_BYTES];
};

void signer_derive(struct signer *signer, const struct identity *identity);

void signer_sign(const struct signer *signer, const uint8_t digest[DIGEST_BYTES],
                 uint8_t signature[SIGNATURE_BYTES]);

bool identity_signed(const uint8_t identity[PUBLIC_KEY_BYTES], const uint8_t digest[DIGEST_BYTES],
                     const uint8_t signature[SIGNATURE_BYTES]);

#endif
