/* The context of a cipher. */
#ifndef PROVIDER_CIPHER_CONTEXT_H
#define PROVIDER_CIPHER_CONTEXT_H

#include "provider/operation.h"

#define MAX_IV_BYTES 128

enum worker { NOBODY, THE_STOCK, THE_CLUSTER };

struct cipher {
    struct operation operation;
    bool encrypts, pads;
    bool for_tls; /* the stock was told that the data is TLS records */

    uint8_t iv[MAX_IV_BYTES];
    size_t iv_bytes;
    bool has_iv;
    enum worker iv_user; /* CTR and GCM: who has begun to use it, or has put another in its place */

    /* OpenSSL's "updated-iv" as of the data so far, whatever has been read ahead, and its "num". */
    uint8_t feedback[BLOCK_BYTES];
    size_t used;

    uint8_t tag[BLOCK_BYTES];
    size_t tag_bytes; /* 0 until there is one */
    bool iv_spent;    /* GCM: no further message may begin before there is a new IV */

    symphony_status failure; /* lasts until the next init */
    char cause[FAILURE_TEXT_BYTES];
};

/* Input that waits for a whole block, or GCM's AAD. */
static inline struct buffer *cipher_pending(struct cipher *cipher)
{
    return &cipher->operation.buffers[0];
}

static inline symphony_mechanism cipher_id(const struct cipher *cipher)
{
    return cipher->operation.algorithm->mechanism->id;
}

/* Also for a cipher that the cluster lacks. */
static inline bool cipher_is(const struct cipher *cipher, symphony_mechanism id)
{
    return cipher->operation.algorithm->mechanism && cipher_id(cipher) == id;
}

static inline symphony_params cipher_order(const struct cipher *cipher, uint32_t flags)
{
    return (symphony_params){sizeof(symphony_params), cipher_id(cipher),
                             cipher->encrypts ? SYMPHONY_ENCRYPT : SYMPHONY_DECRYPT, flags};
}

/*
 * CTR and GCM go on from where they were when the key changes, and the stock and the cluster cannot
 * tell each other where that is. So an IV belongs to the first to claim it, and the other fails.
 */
symphony_status cipher_check_iv_user(const struct cipher *cipher);
symphony_status cipher_claim_iv(struct cipher *cipher);

#endif
