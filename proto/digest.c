#include "proto/digest.h"

#include <endian.h>
#include <string.h>

void digest_begin(struct digest *digest, const char *label)
{
    crypto_generichash_init(&digest->state, NULL, 0, DIGEST_BYTES);
    digest_add(digest, label, strlen(label));
}

void digest_add(struct digest *digest, const void *bytes, size_t length)
{
    uint64_t prefix = htobe64(length);

    crypto_generichash_update(&digest->state, (const uint8_t *)&prefix, sizeof prefix);
    if (length > 0)
        crypto_generichash_update(&digest->state, bytes, length);
}

void digest_end(struct digest *digest, uint8_t *out, size_t length)
{
    uint8_t whole[DIGEST_BYTES];

    crypto_generichash_final(&digest->state, whole, sizeof whole);
    memcpy(out, whole, length);
    sodium_memzero(whole, sizeof whole);
    sodium_memzero(digest, sizeof *digest);
}

void digest_of(uint8_t out[DIGEST_BYTES], const char *label, struct span field)
{
    struct digest digest;

    digest_begin(&digest, label);
    digest_add(&digest, field.bytes, field.length);
    digest_end(&digest, out, DIGEST_BYTES);
}

bool digest_is_zero(const uint8_t digest[DIGEST_BYTES])
{
    static const uint8_t zero[DIGEST_BYTES];

    return digest_equal(digest, zero);
}

bool digest_equal(const uint8_t a[DIGEST_BYTES], const uint8_t b[DIGEST_BYTES])
{
    return memcmp(a, b, DIGEST_BYTES) == 0;
}
