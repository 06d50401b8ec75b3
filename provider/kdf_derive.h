/* The context of a KDF, and the cluster's side of it. */
#ifndef PROVIDER_KDF_DERIVE_H
#define PROVIDER_KDF_DERIVE_H

#include "provider/operation.h"

/* The operation's buffers. KBKDF's label and context go by these names too. */
enum { SALT, INFO };

struct kdf {
    struct operation operation;
    char digest[MAX_NAME_BYTES];
    size_t stages;    /* HKDF: an EVP_KDF_HKDF_MODE */
    bool key_is_used; /* it has derived, so what is set now may be meant for another key */

    /* KBKDF */
    char mode[MAX_NAME_BYTES], mac[MAX_NAME_BYTES], cipher[MAX_NAME_BYTES];
    size_t with_length, with_separator, counter_bits;
};

/* For a context with a key: refuses what is set and unsupported, but not what is still missing. */
symphony_status kdf_check(const struct kdf *kdf);

symphony_status kdf_derive(const struct kdf *kdf, uint8_t *out, size_t length);

#endif
