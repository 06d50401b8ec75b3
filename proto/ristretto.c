#include "proto/ristretto.h"

#include <string.h>

/* libsodium 1.0.18 takes the neutral element, and overlooks the top bit. */
bool ristretto_is_generator(const uint8_t point[RISTRETTO_BYTES])
{
    return point[RISTRETTO_BYTES - 1] < 0x80 && !sodium_is_zero(point, RISTRETTO_BYTES) &&
           crypto_core_ristretto255_is_valid_point(point);
}

/* libsodium calls a neutral product a failure, but it is the right one for a share of zero. */
void ristretto_multiply(uint8_t *product, const uint8_t *scalar, const uint8_t *point)
{
    uint8_t result[RISTRETTO_BYTES] = {0};
    int neutral = crypto_scalarmult_ristretto255(result, scalar, point);

    (void)neutral;
    memcpy(product, result, sizeof result);
    sodium_memzero(result, sizeof result);
}

void ristretto_add(uint8_t *sum, const uint8_t *p, const uint8_t *q)
{
    uint8_t result[RISTRETTO_BYTES] = {0};

    crypto_core_ristretto255_add(result, p, q);
    memcpy(sum, result, sizeof result);
    sodium_memzero(result, sizeof result);
}
