/* BLAKE2b-256 with a label for each purpose, so that no digest can stand in for another. */
#ifndef PROTO_DIGEST_H
#define PROTO_DIGEST_H

#include <sodium.h>

#include "proto/wire.h"

struct digest {
    crypto_generichash_state state;
};

void digest_begin(struct digest *digest, const char *label);

/* Absorbs one field with its length, so that fields cannot run into each other. */
void digest_add(struct digest *digest, const void *bytes, size_t length);

/* Writes the first `length` bytes of the result, and wipes the state. */
void digest_end(struct digest *digest, uint8_t *out, size_t length);

/* The digest of a single field. */
void digest_of(uint8_t out[DIGEST_BYTES], const char *label, struct span field);

/* Zero stands for none. */
bool digest_is_zero(const uint8_t digest[DIGEST_BYTES]);
bool digest_equal(const uint8_t a[DIGEST_BYTES], const uint8_t b[DIGEST_BYTES]);

#endif
