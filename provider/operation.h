/* What the contexts of ciphers, MACs and KDFs begin with: the key, and so who does the work. */
#ifndef PROVIDER_OPERATION_H
#define PROVIDER_OPERATION_H

#include "provider/algorithm.h"
#include "provider/key.h"
#include "provider/params.h"

/* A function of the stock, by the two spellings that OpenSSL has for it. */
#define STOCK(operation, ID, type) OSSL_FUNC_##type(&(operation)->algorithm->stock[OSSL_FUNC_##ID])

struct operation {
    struct provider *provider;
    const struct algorithm *algorithm;

    /* The key may come last, so the stock is told all else in any case. NULL under an own name. */
    void *stock;

    /* Set from the moment that a key is not ordinary, even if it then is refused. So a failure can
     * never leave the stock to go on with an earlier key. */
    bool ours;
    struct key *key;

    symphony_stream *stream; /* begins with the first data, when all parameters are known */
    struct buffer buffers[2];
};

/* Each of these is for the whole context of the algorithm's kind, whose rest is plain data. */
void *operation_new(struct provider *provider, const struct algorithm *algorithm);
void *operation_copy(void *context);
void operation_free(void *context);

/* Sets `ours` and `key`, and ends the stream. */
symphony_status operation_set_key(struct operation *operation, struct span bytes);
void operation_end_stream(struct operation *operation);
symphony_status operation_needs_key(const struct operation *operation);

#endif
