/* symphony key create, import, combine and delete */
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/files.h"
#include "cli/key_spec.h"
#include "cli/prompt.h"

#define MAX_KEY_TEXT (8 * MAX_VALUE_BYTES)

static void warn_if_weak(symphony_key_type id)
{
    const struct key_type *type = key_type_find(id);

    if (type->weak)
        fprintf(stderr,
                "symphony: warning: %s has its paper's parameters, which fall short of today's; "
                "for real data take %.*s\n",
                type->name, (int)(strlen(type->name) - strlen("-paper")), type->name);
}

symphony_status run_key_create(const struct invocation *call)
{
    struct key_spec spec;

    TRY(read_key_spec(call, &spec));
    TRY(symphony_key_create(call->client, call->operand, &spec.key, NULL));
    warn_if_weak(spec.key.type);
    return SYMPHONY_OK;
}

struct key_input {
    char text[MAX_KEY_TEXT + 1];
    size_t text_length;
    uint8_t value[MAX_VALUE_BYTES];
    size_t length;
};

static symphony_status prompt(const struct files *files, struct key_input *input)
{
    struct buffer line = {0};
    symphony_status status = prompt_hidden(files->in, "Key in hex", &line);

    input->text_length = min_size(line.length, sizeof input->text - 1);
    if (status == SYMPHONY_OK)
        memcpy(input->text, line.bytes, input->text_length);
    buffer_free(&line);
    return status;
}

static symphony_status read_key(struct files *files, bool raw, struct key_input *input)
{
    if (!raw && isatty(files->in))
        TRY(prompt(files, input));
    else
        TRY(files_read(files, input->text, MAX_KEY_TEXT, &input->text_length));

    if (input->text_length == 0)
        return fail(SYMPHONY_E_USAGE, "%s is empty: it should hold the key", files->in_name);
    if (input->text_length >= (raw ? sizeof input->value + 1 : MAX_KEY_TEXT))
        return fail(SYMPHONY_E_USAGE, "%s is too long for a key of at most %d bytes",
                    files->in_name, MAX_VALUE_BYTES);
    if (raw) {
        input->length = input->text_length;
        memcpy(input->value, input->text, input->length);
        return SYMPHONY_OK;
    }
    if (strlen(input->text) != input->text_length)
        return fail(SYMPHONY_E_USAGE, "the key is not hex in UTF-8; for its raw bytes, give --raw");
    if (parse_hex(trim(skip_byte_order_mark(input->text)), input->value, sizeof input->value,
                  &input->length) != SYMPHONY_OK)
        return fail(SYMPHONY_E_USAGE, "the key is not hex: %s; for its raw bytes, give --raw",
                    failure_text());
    return SYMPHONY_OK;
}

symphony_status run_key_import(const struct invocation *call)
{
    struct key_input input = {0};
    struct key_spec spec;
    struct files files;

    TRY(read_key_spec(call, &spec));
    symphony_status status = files_open(&files, call);
    if (status == SYMPHONY_OK)
        status = read_key(&files, call->options[OPTION_RAW] != NULL, &input);
    if (status == SYMPHONY_OK)
        status = symphony_key_import(call->client, call->operand, &spec.key, input.value,
                                     input.length, NULL);
    if (status == SYMPHONY_OK)
        warn_if_weak(spec.key.type);
    sodium_memzero(&input, sizeof input);
    return files_close(&files, status);
}

symphony_status run_key_combine(const struct invocation *call)
{
    struct key_spec spec;

    TRY(read_key_spec(call, &spec));
    return symphony_key_combine(call->client, call->operand, spec.check, NULL);
}

symphony_status run_key_delete(const struct invocation *call)
{
    symphony_key *key = NULL;

    TRY(symphony_key_open(call->client, call->operand, &key));
    symphony_status status = symphony_key_delete(call->client, key);
    symphony_key_free(key);
    return status;
}
