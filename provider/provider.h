/* One loading of the provider: its client, its keys and its way to OpenSSL's error queue. */
#ifndef PROVIDER_PROVIDER_H
#define PROVIDER_PROVIDER_H

#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/params.h>
#include <stdatomic.h>

#include "client/symphony.h"
#include "proto/catalog.h"

#define KNOWN_KEYS 256

/* An entry of a dispatch table. It does not compile unless the function has the right type. */
#define OFFER(ID, type, function)                                                                  \
    {                                                                                              \
        OSSL_FUNC_##ID, (void (*)(void))(1 ? (function) : (OSSL_FUNC_##type##_fn *)NULL)           \
    }

/* Nothing here is under a lock, so none can be held across a fork. */
struct provider {
    const OSSL_CORE_HANDLE *core;
    OSSL_FUNC_core_new_error_fn *new_error;
    OSSL_FUNC_core_vset_error_fn *set_error;

    char *config; /* the client.conf that OpenSSL's configuration names, or NULL */
    symphony_client *_Atomic client;
    struct key *_Atomic known[KNOWN_KEYS]; /* by their references; each stays until the teardown */
};

/* Reads the configuration at the first call, so that ordinary keys need none. */
symphony_status provider_client(struct provider *provider, symphony_client **client);

/* Returns 1 for success. Otherwise puts failure_text() in OpenSSL's queue, and returns 0. */
int report(const struct provider *provider, symphony_status status);

#endif
