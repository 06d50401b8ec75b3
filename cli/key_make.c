/* symphony key create, import and delete */
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "cli/files.h"

#define MAX_KEY_TEXT (8 * SYMPHONY_MAX_KEY_BYTES)

static symphony_status parse_allow(const char *list, symphony_key_spec *spec)
{
    char item[LIST_ITEM_BYTES];

    while (next_item(&list, item)) {
        const struct mechanism *mechanism = NULL;
        uint32_t usage = 0;

        if (parse_name(USAGE_NAMES, "usage", item, &usage) == SYMPHONY_OK)
            spec->usages |= usage;
        else if (mechanism_parse(item, &mechanism) == SYMPHONY_OK)
            spec->mechanisms |= SYMPHONY_MECHANISM_BIT(mechanism->id);
        else
            return fail(SYMPHONY_E_USAGE, "%s; or a usage: encrypt, decrypt, mac, verify, seal",
                        failure_text());
    }
    if (spec->usages == 0 && spec->mechanisms == 0)
        return fail(SYMPHONY_E_USAGE, "the list is empty");
    return SYMPHONY_OK;
}

static symphony_status read_spec(const struct invocation *call, symphony_key_spec *spec)
{
    const char *allow = call->options[OPTION_ALLOW];
    uint32_t type = 0;

    TRY(option_name(call, OPTION_TYPE, KEY_TYPE_NAMES, "key type", &type));
    *spec = (symphony_key_spec){.size = sizeof *spec, .type = type};
    TRY(option_number(call, OPTION_BYTES, 1, SYMPHONY_MAX_KEY_BYTES, &spec->bytes));
    return allow ? about(OPTION_ALLOW, parse_allow(allow, spec)) : SYMPHONY_OK;
}

symphony_status run_key_create(const struct invocation *call)
{
    symphony_key_spec spec;

    TRY(read_spec(call, &spec));
    return symphony_key_create(call->client, call->operand, &spec, NULL);
}

struct key_input {
    char text[MAX_KEY_TEXT + 1];
    size_t text_length;
    uint8_t value[SYMPHONY_MAX_KEY_BYTES];
    size_t length;
};

/* One line from a terminal, which does not show it. */
static symphony_status prompt(struct files *files, const struct termios *shown,
                              struct key_input *input)
{
    struct termios hidden = *shown;
    symphony_status status = SYMPHONY_OK;
    size_t got = 1;

    hidden.c_lflag = (hidden.c_lflag & ~(tcflag_t)ECHO) | ECHONL;
    tcsetattr(files->in, TCSAFLUSH, &hidden);
    fputs("Key in hex (not shown): ", stderr);
    while (status == SYMPHONY_OK && got == 1 && input->text_length < MAX_KEY_TEXT &&
           !strchr(input->text, '\n')) {
        status = files_read(files, input->text + input->text_length, 1, &got);
        input->text_length += got;
    }
    tcsetattr(files->in, TCSANOW, shown);
    return status;
}

static symphony_status read_key(struct files *files, bool raw, struct key_input *input)
{
    struct termios terminal;

    if (!raw && tcgetattr(files->in, &terminal) == 0)
        TRY(prompt(files, &terminal, input));
    else
        TRY(files_read(files, input->text, MAX_KEY_TEXT, &input->text_length));

    if (input->text_length == 0)
        return fail(SYMPHONY_E_USAGE, "%s is empty: it should hold the key", files->in_name);
    if (input->text_length >= (raw ? sizeof input->value + 1 : MAX_KEY_TEXT))
        return fail(SYMPHONY_E_USAGE, "%s is too long for a key of at most %d bytes",
                    files->in_name, SYMPHONY_MAX_KEY_BYTES);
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
    symphony_key_spec spec;
    struct files files;

    TRY(read_spec(call, &spec));
    symphony_status status = files_open(&files, call);
    if (status == SYMPHONY_OK)
        status = read_key(&files, call->options[OPTION_RAW] != NULL, &input);
    if (status == SYMPHONY_OK)
        status = symphony_key_import(call->client, call->operand, &spec, input.value, input.length,
                                     NULL);
    sodium_memzero(&input, sizeof input);
    return files_close(&files, status);
}

symphony_status run_key_delete(const struct invocation *call)
{
    symphony_key *key = NULL;

    TRY(symphony_key_open(call->client, call->operand, &key));
    symphony_status status = symphony_key_delete(call->client, key);
    symphony_key_free(key);
    return status;
}
