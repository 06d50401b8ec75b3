/* The client's part in Naor-Reingold: it adds three points, and hashes the sum. */
#include <sodium.h>

#include "client/prf.h"
#include "proto/curve.h"

/* An honest host has vouched for each share, so each is a point. */
static void join(struct point *sum, const uint8_t *const shares[PARTIES], size_t message)
{
    struct point summand;

    point_decode(&NIST256, sum, shares[0] + message * NIST256_POINT_BYTES);
    for (unsigned share = 1; share < PARTIES; share++) {
        point_decode(&NIST256, &summand, shares[share] + message * NIST256_POINT_BYTES);
        point_add(&NIST256, sum, sum, &summand);
    }
    sodium_memzero(&summand, sizeof summand);
}

static symphony_status finish(const struct prf_slice *slice, const uint8_t *const shares[PARTIES])
{
    struct {
        struct point sums[POINTS_AT_ONCE];
        uint8_t encodings[POINTS_AT_ONCE * NIST256_POINT_BYTES];
        uint8_t compressed[NIST256_COMPRESSED_BYTES];
    } t;

    for (size_t done = 0; done < slice->count; done += POINTS_AT_ONCE) {
        size_t count = min_size(slice->count - done, POINTS_AT_ONCE);

        for (size_t i = 0; i < count; i++)
            join(&t.sums[i], shares, done + i);
        points_encode(&NIST256, t.encodings, t.sums, count);
        for (size_t i = 0; i < count; i++) {
            point_compress(&NIST256, t.compressed, t.encodings + i * NIST256_POINT_BYTES);
            crypto_hash_sha256(slice->items[done + i].out, t.compressed, sizeof t.compressed);
        }
    }
    sodium_memzero(&t, sizeof t);
    return SYMPHONY_OK;
}

const struct prf_client NAOR_REINGOLD_CLIENT = {.finish = finish};
