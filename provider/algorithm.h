/* One algorithm that the provider offers, and the stock's that it mirrors. See algorithms.h. */
#ifndef PROVIDER_ALGORITHM_H
#define PROVIDER_ALGORITHM_H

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

#endif
