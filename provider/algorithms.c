#include "provider/algorithms.h"

#include <openssl/provider.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "provider/cipher.h"
#include "provider/kdf.h"
#include "provider/mac.h"
#include "provider/operation.h"
#include "provider/stock.h"

#define MAX_ALGORITHMS 512

/* What the cluster has, by the first of the stock's names. A cipher is AES-BITS-NAME. */
static const struct name IN_CLUSTER[] = {
    {"ECB", SYMPHONY_AES_ECB},      {"CBC", SYMPHONY_AES_CBC},
    {"CFB", SYMPHONY_AES_CFB},      {"OFB", SYMPHONY_AES_OFB},
    {"CTR", SYMPHONY_AES_CTR},      {"GCM", SYMPHONY_AES_GCM},
    {"WRAP", SYMPHONY_AES_KW},      {"WRAP-PAD", SYMPHONY_AES_KWP},
    {"HMAC", SYMPHONY_HMAC_SHA256}, {"CMAC", SYMPHONY_AES_CMAC},
    {"GMAC", SYMPHONY_AES_GMAC},    {"KMAC-128", SYMPHONY_KMAC_128},
    {"HKDF", SYMPHONY_HKDF},        {"KMAC-256", SYMPHONY_KMAC_256},
    {"KBKDF", SYMPHONY_KBKDF},      {NULL, 0},
};

static const struct operation_kind *const KINDS[] = {&CIPHERS, &MACS, &KDFS};

static struct algorithm algorithms[MAX_ALGORITHMS];
static OSSL_ALGORITHM offered[COUNT_OF(KINDS)][MAX_ALGORITHMS + 1];
static size_t count;
static bool loaded;

static const OSSL_PARAM *ask_stock(const struct algorithm *algorithm, int function)
{
    OSSL_FUNC_mac_gettable_ctx_params_fn *list =
        OSSL_FUNC_mac_gettable_ctx_params(&algorithm->stock[function]);

    return list ? list(NULL, algorithm->stock_provider) : NULL;
}

/* OpenSSL does not tell these three which algorithm it means, so each place has its own. */
#define DEFINE_PLACE(n)                                                                            \
    static void *new_##n(void *provider)                                                           \
    {                                                                                              \
        return operation_new(provider, &algorithms[n]);                                            \
    }                                                                                              \
    static const OSSL_PARAM *gettable_##n(void *context, void *provider)                           \
    {                                                                                              \
        (void)context, (void)provider;                                                             \
        return ask_stock(&algorithms[n], algorithms[n].kind->gettable_ctx_params);                 \
    }                                                                                              \
    static const OSSL_PARAM *settable_##n(void *context, void *provider)                           \
    {                                                                                              \
        (void)context, (void)provider;                                                             \
        return ask_stock(&algorithms[n], algorithms[n].kind->settable_ctx_params);                 \
    }
#define LIST_PLACE(n)                                                                              \
    {(void (*)(void))new_##n, (void (*)(void))gettable_##n, (void (*)(void))settable_##n},

/* clang-format off */
#define EIGHT(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5) F(n##6) F(n##7)
#define SIXTY_FOUR(F, n) EIGHT(F, n##0) EIGHT(F, n##1) EIGHT(F, n##2) EIGHT(F, n##3) \
                         EIGHT(F, n##4) EIGHT(F, n##5) EIGHT(F, n##6) EIGHT(F, n##7)
#define EVERY_PLACE(F) SIXTY_FOUR(F, 00) SIXTY_FOUR(F, 01) SIXTY_FOUR(F, 02) SIXTY_FOUR(F, 03) \
                       SIXTY_FOUR(F, 04) SIXTY_FOUR(F, 05) SIXTY_FOUR(F, 06) SIXTY_FOUR(F, 07)

EVERY_PLACE(DEFINE_PLACE)
static const struct {
    void (*newctx)(void), (*gettable)(void), (*settable)(void);
} PLACES[MAX_ALGORITHMS] = {EVERY_PLACE(LIST_PLACE)};
/* clang-format on */

static void identify(struct algorithm *algorithm)
{
    const char *rest = algorithm->name;
    uint32_t id = 0;

    for (size_t bytes = 16; bytes <= 32; bytes += 8) {
        char aes[16];
        size_t length = (size_t)snprintf(aes, sizeof aes, "AES-%zu-", 8 * bytes);

        if (strncmp(algorithm->name, aes, length) == 0) {
            algorithm->key_bytes = bytes;
            rest += length;
        }
    }
    if (parse_name(IN_CLUSTER, "algorithm", rest, &id) == SYMPHONY_OK)
        algorithm->mechanism = mechanism_find(id);
}

static void list_functions(struct algorithm *algorithm, size_t place)
{
    const struct operation_kind *kind = algorithm->kind;
    OSSL_DISPATCH *next = algorithm->functions;

    *next++ = (OSSL_DISPATCH){kind->newctx, PLACES[place].newctx};
    *next++ = (OSSL_DISPATCH){kind->gettable_ctx_params, PLACES[place].gettable};
    *next++ = (OSSL_DISPATCH){kind->settable_ctx_params, PLACES[place].settable};
    for (const OSSL_DISPATCH *function = kind->functions; function->function; function++)
        *next++ = *function;

    /* These describe the algorithm, and use no context. */
    if (algorithm->stock[kind->get_params].function) {
        *next++ = algorithm->stock[kind->get_params];
        *next = algorithm->stock[kind->gettable_params];
    }
}

/* Adds the stock's mirror, and then its twin with our own name if the cluster has it. */
static OSSL_ALGORITHM *mirror(OSSL_ALGORITHM *list, const OSSL_ALGORITHM *stock,
                              struct algorithm algorithm)
{
    char name[sizeof algorithm.name - sizeof OWN_PREFIX];

    snprintf(name, sizeof name, "%.*s", (int)strcspn(stock->algorithm_names, ":"),
             stock->algorithm_names);
    snprintf(algorithm.name, sizeof algorithm.name, "%s", name);
    identify(&algorithm);
    for (const OSSL_DISPATCH *function = stock->implementation; function->function_id; function++)
        if (function->function_id < MAX_FUNCTIONS)
            algorithm.stock[function->function_id] = *function;

    for (int own = 0; own <= (algorithm.mechanism != NULL); own++, count++) {
        struct algorithm *added = &algorithms[count];

        *added = algorithm;
        added->own_name = own;
        snprintf(added->name, sizeof added->name, "%s%s", own ? OWN_PREFIX : "", name);
        list_functions(added, count);
        *list++ = (OSSL_ALGORITHM){own ? added->name : stock->algorithm_names, PROPERTIES,
                                   added->functions};
    }
    return list;
}

static void load(void)
{
    OSSL_PROVIDER *provider = stock_load();

    for (size_t i = 0; provider && i < COUNT_OF(KINDS); i++) {
        struct algorithm common = {KINDS[i],
                                   .stock_provider = OSSL_PROVIDER_get0_provider_ctx(provider)};
        const OSSL_ALGORITHM *stock =
            OSSL_PROVIDER_query_operation(provider, KINDS[i]->id, &(int){0});

        for (OSSL_ALGORITHM *list = offered[i]; stock && stock->algorithm_names; stock++) {
            if (count + 2 > MAX_ALGORITHMS)
                return;
            list = mirror(list, stock, common);
        }
    }
    loaded = provider != NULL;
}

bool algorithms_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load);
    return loaded;
}

const OSSL_ALGORITHM *algorithms_of(int operation)
{
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        if (KINDS[i]->id == operation)
            return offered[i];
    return NULL;
}
