/*
 * EVP_SKEY, from OpenSSL 3.5 on. An opaque key holds what a program would otherwise give as key
 * bytes: a reference, which it never lets out, or under the standard names an ordinary key.
 */
#ifndef PROVIDER_OPAQUE_KEY_H
#define PROVIDER_OPAQUE_KEY_H

#include "provider/provider.h"

struct opaque_key {
    struct provider *provider;
    struct buffer bytes;
    char name[SYMPHONY_MAX_NAME + 1]; /* empty for an ordinary key */
};

static inline struct span opaque_bytes(const struct opaque_key *key)
{
    return key ? buffer_span(&key->bytes) : (struct span){0};
}

/* NULL for any other operation, and with an OpenSSL that has no opaque keys. */
const OSSL_ALGORITHM *opaque_key_managers(int operation);

#endif
