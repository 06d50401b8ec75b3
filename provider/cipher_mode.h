/* The cluster's side of the ciphers. Each kind of mode has a file of its own. */
#ifndef PROVIDER_CIPHER_MODE_H
#define PROVIDER_CIPHER_MODE_H

#include "provider/cipher_context.h"

struct output {
    uint8_t *bytes; /* NULL for GCM's AAD, and to ask how long a wrapped key may be */
    size_t capacity, length;
};

struct mode {
    symphony_status (*update)(struct cipher *cipher, struct span in, struct output *out);
    symphony_status (*final)(struct cipher *cipher, struct output *out); /* may be NULL */
};

extern const struct mode BLOCK_MODE, STREAM_MODE, GCM_MODE, WRAP_MODE;

/* CFB and OFB: fills in the part of `feedback` that no data has used yet. */
symphony_status complete_feedback(struct cipher *cipher);

/* GCM: succeeds only if `iv` is the message's. After AAD it has the daemons choose one. */
symphony_status gcm_settle_iv(struct cipher *cipher);

/* GCM: drops the message, if one has begun, and with it the right to use its IV. */
void gcm_abandon(struct cipher *cipher);

#endif
