#include "proto/edwards.h"

#include <string.h>

#include "proto/field.h"

void edwards_key(uint8_t key[PUBLIC_KEY_BYTES], const uint8_t identity[PUBLIC_KEY_BYTES])
{
    static const residue one = {1};
    const struct prime_field *field = &FIELDS[FIELD_25519_BASE];
    uint8_t bytes[PUBLIC_KEY_BYTES];
    residue u, y, divisor;

    /* X25519 ignores the top bit, and takes a number of p or more. */
    memcpy(bytes, identity, sizeof bytes);
    bytes[sizeof bytes - 1] &= 0x7f;
    field_reduce(field, u, bytes, sizeof bytes);

    field_sub(field, y, u, one);
    field_add(field, divisor, u, one);
    field_invert(field, divisor, divisor);
    field_mul(field, y, y, divisor);
    field_encode(field, key, y);
}
