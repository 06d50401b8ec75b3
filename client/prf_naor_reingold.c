/* The client's part in Naor-Reingold: it adds three points, and hashes the sum. */
#include <sodium.h>

#include "client/prf.h"
#include "proto/curve.h"

/* An honest host has vouched for each share, so each is a point. */
static void finish_one(uint8_t *out, const uint8_t *const shares[PARTIES], size_t at)
{
    struct point sum, summand;
    uint8_t compressed[NIST256_COMPRESSED_BYTES];

    point_decode(&NIST256, &sum, shares[0] + at);
    for (unsigned share = 1; share < PARTIES; share++) {
        point_decode(&NIST256, &summand, shares[share] + at);
        point_add(&NIST256, &sum, &sum, &summand);
    }
    point_compress(&NIST256, compressed, &sum);
    crypto_hash_sha256(out, compressed, sizeof compressed);
    sodium_memzero(&sum, sizeof sum);
    sodium_memzero(&summand, sizeof summand);
    sodium_memzero(compressed, sizeof compressed);
}

static symphony_status finish(const struct prf_slice *slice, const uint8_t *const shares[PARTIES])
{
    for (size_t i = 0; i < slice->count; i++)
        finish_one(slice->items[i].out, shares, i * NIST256_POINT_BYTES);
    return SYMPHONY_OK;
}

const struct prf_client NAOR_REINGOLD_CLIENT = {.finish = finish};
