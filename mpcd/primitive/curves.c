#include "mpcd/primitive/curves.h"

#include "mpcd/primitive/nist256.h"
#include "proto/ristretto.h"

static const uint8_t RISTRETTO_BASE[RISTRETTO_BYTES] = {
    0xe2, 0xf2, 0xae, 0x0a, 0x6a, 0xbc, 0x4e, 0x71, 0xa8, 0x84, 0xa9, 0x61, 0xc5, 0x00, 0x51, 0x5f,
    0x58, 0xe3, 0x0b, 0x6a, 0xa5, 0x82, 0xdd, 0x8d, 0xb6, 0xa6, 0x59, 0x45, 0xe0, 0x8d, 0x2d, 0x76,
};

static void multiply_in_ristretto(uint8_t *product, const limb *scalar, const uint8_t *point)
{
    ristretto_multiply(product, (const uint8_t *)scalar, point);
}

const struct curve_group CURVES[CURVE_LIMIT] = {
    [CURVE_NIST256] = {"P-256",
                       &FIELDS[FIELD_NIST256_ORDER],
                       {NIST256_POINT_BYTES, NIST256_BASE, nist256_multiply, nist256_add},
                       nist256_is_generator},
    [CURVE_RISTRETTO255] = {"ristretto255",
                            &FIELDS[FIELD_25519_ORDER],
                            {RISTRETTO_BYTES, RISTRETTO_BASE, multiply_in_ristretto, ristretto_add},
                            ristretto_is_generator},
};
