/* The Ed25519 public key that belongs to an X25519 identity. libsodium has only the way back. */
#ifndef PROTO_EDWARDS_H
#define PROTO_EDWARDS_H

#include "proto/identity.h"

/* The point with y = (u - 1) / (u + 1) (RFC 7748, section 4.1) and a sign bit of zero. It takes
 * public keys only, and not constant time. */
void edwards_key(uint8_t key[PUBLIC_KEY_BYTES], const uint8_t identity[PUBLIC_KEY_BYTES]);

#endif
