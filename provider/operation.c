#include "provider/operation.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

/* These functions of the stock have the same types for ciphers and KDFs as for MACs. */
static void *new_stock(const struct algorithm *algorithm)
{
    return OSSL_FUNC_mac_newctx(&algorithm->stock[algorithm->kind->newctx])(
        algorithm->stock_provider);
}

void *operation_new(struct provider *provider, const struct algorithm *algorithm)
{
    const struct operation_kind *kind = algorithm->kind;
    struct operation *operation = calloc(1, kind->context_bytes);

    if (!operation)
        return NULL;
    *operation = (struct operation){provider, algorithm, .ours = algorithm->own_name};
    if (kind->set_defaults)
        kind->set_defaults(operation);
    if (algorithm->own_name)
        return operation;
    operation->stock = new_stock(algorithm);
    if (operation->stock)
        return operation;
    free(operation);
    return NULL;
}

static symphony_status copy_parts(struct operation *to, const struct operation *from)
{
    OSSL_FUNC_mac_dupctx_fn *duplicate =
        OSSL_FUNC_mac_dupctx(&from->algorithm->stock[from->algorithm->kind->dupctx]);

    /* The stock's CMAC cannot be copied while it has no key. */
    if (from->stock && duplicate)
        to->stock = duplicate(from->stock);
    if (from->stock && !to->stock && !(from->ours && (to->stock = new_stock(from->algorithm))))
        return fail(SYMPHONY_E_USAGE, "OpenSSL cannot copy a context of %s", from->algorithm->name);
    for (size_t i = 0; i < COUNT_OF(from->buffers); i++)
        TRY(buffer_set(&to->buffers[i], buffer_span(&from->buffers[i])));
    return from->stream ? symphony_copy(from->stream, &to->stream) : SYMPHONY_OK;
}

void *operation_copy(void *context)
{
    const struct operation *from = context;
    struct operation *to = malloc(from->algorithm->kind->context_bytes);

    if (!to)
        return NULL;
    memcpy(to, from, from->algorithm->kind->context_bytes);
    *to =
        (struct operation){from->provider, from->algorithm, NULL, from->ours, key_hold(from->key)};
    if (report(from->provider, copy_parts(to, from)))
        return to;
    operation_free(to);
    return NULL;
}

void operation_free(void *context)
{
    struct operation *operation = context;

    if (!operation)
        return;

    const struct algorithm *algorithm = operation->algorithm;
    if (operation->stock)
        OSSL_FUNC_mac_freectx (&algorithm->stock[algorithm->kind->freectx])(operation->stock);
    for (size_t i = 0; i < COUNT_OF(operation->buffers); i++)
        buffer_free(&operation->buffers[i]);
    operation_end_stream(operation);
    key_release(operation->key);
    sodium_memzero(operation, algorithm->kind->context_bytes);
    free(operation);
}

void operation_end_stream(struct operation *operation)
{
    symphony_stream_free(operation->stream);
    operation->stream = NULL;
}

symphony_status operation_set_key(struct operation *operation, struct span bytes)
{
    const struct algorithm *algorithm = operation->algorithm;
    enum key_form form = key_form_of(bytes);

    operation_end_stream(operation);
    key_release(operation->key);
    operation->key = NULL;
    operation->ours = algorithm->own_name || form != FORM_ORDINARY;
    if (!operation->ours)
        return SYMPHONY_OK;

    if (form == FORM_ORDINARY)
        return fail(SYMPHONY_E_USAGE,
                    "%s takes no raw key: give it the hex of `symphony key ref NAME`",
                    algorithm->name);
    if (form == FORM_NAME && (!algorithm->own_name || algorithm->kind->id == OSSL_OP_CIPHER))
        return fail(SYMPHONY_E_USAGE,
                    "%s does not take symphony:NAME, which could be guessed if it were ever taken "
                    "for a real key: give it the hex of `symphony key ref NAME`",
                    algorithm->name);
    if (!algorithm->mechanism)
        return fail(SYMPHONY_E_USAGE, "the key is a reference, and the cluster does not have %s",
                    algorithm->name);
    return key_open(operation->provider, bytes, &operation->key);
}

symphony_status operation_needs_key(const struct operation *operation)
{
    return operation->key ? SYMPHONY_OK
                          : fail(SYMPHONY_E_USAGE, "%s has no key, or has refused it",
                                 operation->algorithm->name);
}
