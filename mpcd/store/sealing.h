/* What a daemon encrypts for itself alone: XChaCha20-Poly1305, with a random nonce in front. */
#ifndef MPCD_STORE_SEALING_H
#define MPCD_STORE_SEALING_H

#include "proto/identity.h"
#include "proto/wire.h"

/* Each appends to its buffer. */
void seal(struct buffer *sealed, const uint8_t key[SECRET_BYTES], struct span associated,
          struct span plain);
bool unseal(struct buffer *plain, const uint8_t key[SECRET_BYTES], struct span associated,
            struct span sealed);

#endif
