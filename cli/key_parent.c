/* symphony key derive, wrap and unwrap: the commands that take a parent key. */
#include <string.h>
#include <unistd.h>

#include "cli/files.h"
#include "cli/key_spec.h"
#include "proto/key_source.h"

struct parent_work {
    const struct invocation *call;
    symphony_key *parent, *key;
    struct files files;
    struct buffer context;
};

static symphony_status with_parent(const struct invocation *call, enum option_id parent,
                                   symphony_status (*body)(struct parent_work *))
{
    struct parent_work work = {call};

    symphony_status status = files_open(&work.files, call);
    if (status == SYMPHONY_OK)
        status = symphony_key_open(call->client, call->options[parent], &work.parent);
    if (status == SYMPHONY_OK)
        status = body(&work);
    symphony_key_free(work.parent);
    symphony_key_free(work.key);
    buffer_free(&work.context);
    return files_close(&work.files, status);
}

static symphony_status option_mechanism(const struct invocation *call, enum option_id option,
                                        uint32_t usages, symphony_mechanism *id)
{
    const struct mechanism *mechanism = NULL;

    if (!call->options[option])
        return SYMPHONY_OK;
    TRY(about(option, mechanism_parse(call->options[option], usages, &mechanism)));
    *id = mechanism->id;
    return SYMPHONY_OK;
}

static symphony_status derive(struct parent_work *work)
{
    const struct invocation *call = work->call;
    const char *label = call->options[OPTION_LABEL];
    bool of_prf = prf_find(symphony_key_get_info(work->parent)->type) != NULL;
    symphony_derivation how = {sizeof how, of_prf ? SYMPHONY_PRF_KDF : SYMPHONY_KBKDF,
                               .label = label, .label_bytes = strlen(label)};
    struct key_spec spec;

    TRY(read_key_spec(call, &spec));
    TRY(option_mechanism(call, OPTION_KDF, SYMPHONY_DERIVE, &how.mechanism));
    TRY(option_mechanism(call, OPTION_PRF, SYMPHONY_MAC, &how.prf));
    TRY(option_hex(call, OPTION_CONTEXT, &work->context));
    if (call->options[OPTION_INPUT_KEY])
        TRY(symphony_key_open(call->client, call->options[OPTION_INPUT_KEY], &work->key));
    how.input = work->key;
    how.context = work->context.bytes;
    how.context_bytes = work->context.length;
    return symphony_key_derive(call->client, call->operand, &spec.key, work->parent, &how, NULL);
}

static bool allows(const symphony_key *key, symphony_mechanism mechanism)
{
    uint64_t mechanisms = symphony_key_get_info(key)->mechanisms;

    return mechanisms == 0 || (mechanisms & SYMPHONY_MECHANISM_BIT(mechanism));
}

static symphony_status wrap(struct parent_work *work)
{
    const struct invocation *call = work->call;
    uint8_t wrapped[MAX_WRAPPED_BYTES];
    size_t length = 0;

    TRY(symphony_key_open(call->client, call->operand, &work->key));

    bool kw = allows(work->parent, SYMPHONY_AES_KW) &&
              wrapped_length(&(struct key_source){.mechanism = mechanism_find(SYMPHONY_AES_KW)},
                             symphony_key_get_info(work->key)->bytes, &length) == SYMPHONY_OK;
    symphony_wrapping how = {sizeof how, kw ? SYMPHONY_AES_KW : SYMPHONY_AES_KWP};
    TRY(option_mechanism(call, OPTION_WRAP_MODE, SYMPHONY_WRAP, &how.mechanism));
    TRY(symphony_key_wrap(call->client, work->key, work->parent, &how, wrapped, sizeof wrapped,
                          &length));
    if (call->options[OPTION_HEX] || isatty(work->files.out.fd))
        return files_write_hex(&work->files, (struct span){wrapped, length}, length);
    return files_write(&work->files, wrapped, length);
}

/* Every second byte is a NUL, but for a byte order mark. No ciphertext is so by chance. */
static bool is_utf16(const char *text, size_t length)
{
    size_t zeros[2] = {0};

    for (size_t i = 0; i < length; i++)
        zeros[i % 2] += text[i] == '\0';
    return length >= 2 * (size_t)BLOCK_BYTES && max_size(zeros[0], zeros[1]) + 1 >= length / 2 &&
           min_size(zeros[0], zeros[1]) == 0;
}

/* As hex if it is that. The chance that 16 bytes of ciphertext are hex is below 2^-50. */
static symphony_status read_wrapped(struct files *files, uint8_t wrapped[MAX_WRAPPED_BYTES],
                                    size_t *length)
{
    char text[4 * MAX_WRAPPED_BYTES] = "";
    size_t got = 0;

    TRY(files_read(files, text, sizeof text - 1, &got));
    if (strlen(text) == got &&
        parse_hex(skip_byte_order_mark(text), wrapped, MAX_WRAPPED_BYTES, length) == SYMPHONY_OK)
        return SYMPHONY_OK;
    if (is_utf16(text, got))
        return fail(SYMPHONY_E_USAGE, "%s is UTF-16: save the hex as UTF-8", files->in_name);
    if (got > MAX_WRAPPED_BYTES)
        return fail(SYMPHONY_E_USAGE, "%s is too long to be a wrapped key", files->in_name);
    memcpy(wrapped, text, *length = got);
    return SYMPHONY_OK;
}

static symphony_status unwrap(struct parent_work *work)
{
    const struct invocation *call = work->call;
    uint8_t wrapped[MAX_WRAPPED_BYTES];
    size_t length = 0;
    struct key_spec spec;

    TRY(read_key_spec(call, &spec));
    TRY(read_wrapped(&work->files, wrapped, &length));

    bool kw = allows(work->parent, SYMPHONY_AES_KW) && length != 2 * (size_t)WRAP_OVERHEAD &&
              spec.key.bytes % WRAP_OVERHEAD == 0;
    symphony_wrapping how = {sizeof how, kw ? SYMPHONY_AES_KW : SYMPHONY_AES_KWP};
    TRY(option_mechanism(call, OPTION_WRAP_MODE, SYMPHONY_UNWRAP, &how.mechanism));

    /* The two have different integrity values, so at most one takes the input. */
    symphony_status status = symphony_key_unwrap(call->client, call->operand, &spec.key,
                                                 work->parent, &how, wrapped, length, NULL);
    if (status == SYMPHONY_E_VERDICT && kw && !call->options[OPTION_WRAP_MODE] &&
        allows(work->parent, SYMPHONY_AES_KWP))
        status = symphony_key_unwrap(call->client, call->operand, &spec.key, work->parent,
                                     &(symphony_wrapping){sizeof how, SYMPHONY_AES_KWP}, wrapped,
                                     length, NULL);
    return status;
}

symphony_status run_key_derive(const struct invocation *call)
{
    return with_parent(call, OPTION_FROM, derive);
}

symphony_status run_key_wrap(const struct invocation *call)
{
    return with_parent(call, OPTION_WITH, wrap);
}

symphony_status run_key_unwrap(const struct invocation *call)
{
    return with_parent(call, OPTION_WITH, unwrap);
}
