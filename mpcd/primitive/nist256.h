/* P-256 on the encodings of proto/curve.h. Products are libcrypto's. */
#ifndef MPCD_PRIMITIVE_NIST256_H
#define MPCD_PRIMITIVE_NIST256_H

#include "proto/curve.h"

extern const uint8_t NIST256_BASE[NIST256_POINT_BYTES];

/* The members of a `struct curve_group`. Any thread may call them. */
bool nist256_is_generator(const uint8_t *point);
void nist256_multiply(uint8_t *product, const limb *scalar, const uint8_t *point);
void nist256_add(uint8_t *sum, const uint8_t *p, const uint8_t *q);

#endif
