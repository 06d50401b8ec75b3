/* How a client shares field elements: shares 0 and 1 are seeds, and share 2 is what is left. */
#ifndef PROTO_FIELD_INPUT_H
#define PROTO_FIELD_INPUT_H

#include "proto/field.h"

#define FIELD_SEED_BYTES 32
#define SEEDED_SHARES 2

/* The share that a seed stands for: field_from_random() of its ChaCha20 stream. */
void field_expand(const struct prime_field *field, limb *out, const uint8_t seed[FIELD_SEED_BYTES],
                  size_t count);

/* Draws fresh seeds, and writes `values` less their expansions to `rest`. Both are `count`
 * encodings, need not be aligned, and may be the same. */
void field_split(const struct prime_field *field, uint8_t seeds[SEEDED_SHARES][FIELD_SEED_BYTES],
                 uint8_t *rest, const uint8_t *values, size_t count);

#endif
