/* What client and daemon add to libsodium's ristretto255 (RFC 9496). */
#ifndef PROTO_RISTRETTO_H
#define PROTO_RISTRETTO_H

#include <sodium.h>

#include "proto/base.h"

#define RISTRETTO_BYTES crypto_core_ristretto255_BYTES

/* Whether public bytes are the one encoding of a point other than the neutral one. */
bool ristretto_is_generator(const uint8_t point[RISTRETTO_BYTES]);

/* These take constant time, and only encodings of points. The neutral one is all zeros. */
void ristretto_multiply(uint8_t *product, const uint8_t *scalar, const uint8_t *point);
void ristretto_add(uint8_t *sum, const uint8_t *p, const uint8_t *q);

#endif
