/*
 * The ciphers, MACs and KDFs that the provider offers.
 *
 * It mirrors every one that the default provider has, from a private copy of that: the stock. A
 * mirror hands an ordinary key to its stock, and sends a reference to the cluster, or refuses it if
 * the cluster lacks the algorithm. So no reference is ever taken for a key. Those that the cluster
 * has also get a name of our own, under which an ordinary key is refused.
 */
#ifndef PROVIDER_ALGORITHMS_H
#define PROVIDER_ALGORITHMS_H

#include "provider/provider.h"

#define OWN_PREFIX "SYMPHONY-"
#define PROPERTIES "provider=symphony"
#define MAX_FUNCTIONS 32

/* What the mirrors of one operation have in common. */
struct operation_kind {
    int id;
    size_t context_bytes;
    const OSSL_DISPATCH *functions;

    /* The numbers that this operation has for the functions of those names. */
    int newctx, dupctx, freectx, get_params, gettable_params, gettable_ctx_params,
        settable_ctx_params;

    void (*set_defaults)(void *context); /* may be NULL */
};

#define NUMBERS_OF(KIND)                                                                           \
    OSSL_FUNC_##KIND##_NEWCTX, OSSL_FUNC_##KIND##_DUPCTX, OSSL_FUNC_##KIND##_FREECTX,              \
        OSSL_FUNC_##KIND##_GET_PARAMS, OSSL_FUNC_##KIND##_GETTABLE_PARAMS,                         \
        OSSL_FUNC_##KIND##_GETTABLE_CTX_PARAMS, OSSL_FUNC_##KIND##_SETTABLE_CTX_PARAMS

extern const struct operation_kind CIPHERS, MACS, KDFS;

struct algorithm {
    const struct operation_kind *kind;
    char name[64];
    bool own_name;
    const struct mechanism *mechanism; /* NULL if the cluster lacks it. Any HMAC stands for all. */
    size_t key_bytes;                  /* of a cipher */

    void *stock_provider;
    OSSL_DISPATCH stock[MAX_FUNCTIONS]; /* by number */
    OSSL_DISPATCH functions[MAX_FUNCTIONS];
};

/* Once for the process, whose life they share: the module is never unloaded. */
bool algorithms_load(void);

/* NULL for an operation that has none. */
const OSSL_ALGORITHM *algorithms_of(int operation);

/* The HMAC of a digest, by any name that OpenSSL has for it. */
symphony_status hmac_of_digest(const char *name, symphony_mechanism *hmac);

const char *without_own_prefix(const char *name);

/* Fails unless `name`, which may be empty or one of our own, is AES in `mode` at the key's size. */
symphony_status check_cipher_name(const char *name, const char *mode, const symphony_key_info *key);

#endif
