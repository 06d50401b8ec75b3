/* The context of HMAC, CMAC, GMAC or KMAC: its parameters, and the stream that they start. */
#ifndef PROVIDER_MAC_CONTEXT_H
#define PROVIDER_MAC_CONTEXT_H

#include "provider/operation.h"

enum { CUSTOM, IV };

struct mac {
    struct operation operation;
    char digest[MAX_NAME_BYTES], cipher[MAX_NAME_BYTES];
    size_t size, xof; /* of KMAC */
    size_t tls_bytes; /* of HMAC */
    bool has_size;
    bool under_way;      /* from an init to its final step */
    bool stock_lacks_iv; /* GMAC's last IV came while the key was not ordinary */
};

static inline enum family mac_family(const struct mac *mac)
{
    return mac->operation.algorithm->mechanism->family;
}

/* For HMAC, the digest decides. */
symphony_status mac_mechanism(const struct mac *mac, const struct mechanism **mechanism);
size_t mac_size(const struct mac *mac, const struct mechanism *mechanism);

/* An ordinary key may yet be replaced by a reference, so these are noted whoever has the key. */
symphony_status mac_note_params(struct mac *mac, const OSSL_PARAM *params);

/* Refuses what is set and unsupported, but not what is still missing. */
symphony_status mac_check_params(const struct mac *mac);

/* Starts the message's stream, unless it has one. */
symphony_status mac_have_stream(struct mac *mac);

#endif
