/* Every option of every command, described once. */
#include <stdio.h>
#include <string.h>

#include "cli/cli.h"

static const struct {
    const char *name, *letter;
    const char *value; /* NULL for a switch */
    const char *help;
} TABLE[OPTIONS] = {
    [OPTION_IN] = {"--in", "-i", "FILE", "read this instead of standard input"},
    [OPTION_OUT] = {"--out", "-o", "FILE",
                    "write this, and only on success, instead of standard output"},
    [OPTION_JSON] = {"--json", NULL, NULL, "print JSON"},
    [OPTION_KEY] = {"--key", NULL, "NAME", "the key to use"},
    [OPTION_TYPE] = {"--type", NULL, "TYPE", "aes-128, aes-192, aes-256 or secret"},
    [OPTION_BYTES] = {"--bytes", NULL, "N", "the length of a secret, 1 to 1024 (default 32)"},
    [OPTION_ALLOW] = {"--allow", NULL, "LIST",
                      "only these mechanisms and usages, such as ctr,encrypt"},
    [OPTION_RAW] = {"--raw", NULL, NULL, "the input is the key's bytes, not hex"},
    [OPTION_MODE] = {"--mode", NULL, "MODE", "ecb or ctr"},
    [OPTION_IV] = {"--iv", NULL, "HEX", "without this, a fresh IV goes before the ciphertext"},
    [OPTION_NO_PAD] = {"--no-pad", NULL, NULL, "whole blocks only, and no PKCS#7 padding"},
    [OPTION_SBOX] = {"--sbox", NULL, "MODE", "auto (the default), circuit, lut16 or lut256"},
    [OPTION_OP] = {"--op", NULL, "OP", "measure only this mechanism"},
};

static bool takes(uint64_t set, unsigned option)
{
    return (set >> option & 1) != 0;
}

static unsigned find_option(const char *word, size_t length)
{
    unsigned option = 0;

    while (
        option < OPTIONS &&
        !(strlen(TABLE[option].name) == length && strncmp(word, TABLE[option].name, length) == 0) &&
        !(TABLE[option].letter && strcmp(word, TABLE[option].letter) == 0))
        option++;
    return option;
}

/* Takes the option at **argv, and its value if it has one. */
static symphony_status take_option(const struct command *command, char ***argv,
                                   struct invocation *call)
{
    const char *word = **argv;
    size_t length = strcspn(word, "=");
    unsigned option = find_option(word, length);
    const char *attached = word[length] ? word + length + 1 : NULL;

    if (option == OPTIONS || !takes(command->required | command->optional, option))
        return fail(SYMPHONY_E_USAGE, "%s has no option %.*s", command->name, (int)length, word);
    if (call->options[option])
        return fail(SYMPHONY_E_USAGE, "%s is given twice", TABLE[option].name);
    if (!TABLE[option].value && attached)
        return fail(SYMPHONY_E_USAGE, "%s takes no value", TABLE[option].name);
    if (TABLE[option].value && !attached && !(*argv)[1])
        return fail(SYMPHONY_E_USAGE, "%s needs a value: %s", word, TABLE[option].value);
    call->options[option] = attached ? attached : TABLE[option].value ? *++*argv : "";
    return SYMPHONY_OK;
}

symphony_status parse_arguments(const struct command *command, char **argv, struct invocation *call)
{
    for (; *argv; argv++) {
        if ((*argv)[0] == '-')
            TRY(take_option(command, &argv, call));
        else if (command->operand && !call->operand)
            call->operand = *argv;
        else /* Not quoted, in case it is a key that was meant for standard input. */
            return fail(SYMPHONY_E_USAGE, "%s has an argument too many%s", command->name,
                        takes(command->optional, OPTION_IN)
                            ? ": data comes from standard input or -i FILE"
                            : "");
    }
    if (command->operand && !call->operand)
        return fail(SYMPHONY_E_USAGE, "%s needs a %s", command->name, command->operand);
    for (unsigned option = 0; option < OPTIONS; option++)
        if (takes(command->required, option) && !call->options[option])
            return fail(SYMPHONY_E_USAGE, "%s needs %s %s (%s)", command->name, TABLE[option].name,
                        TABLE[option].value, TABLE[option].help);
    return SYMPHONY_OK;
}

static const char *value_of(unsigned option)
{
    return TABLE[option].value ? TABLE[option].value : "";
}

static void print_options(uint64_t set)
{
    for (unsigned option = 0; option < OPTIONS; option++) {
        const char *letter = TABLE[option].letter;
        char spelling[64];

        if (!takes(set, option))
            continue;
        snprintf(spelling, sizeof spelling, "%s%s %s %s", letter ? letter : "  ",
                 letter ? "," : " ", TABLE[option].name, value_of(option));
        printf("  %-24s %s\n", spelling, TABLE[option].help);
    }
}

void print_command_help(const struct command *command)
{
    printf("Usage: symphony %s", command->name);
    if (command->operand)
        printf(" %s", command->operand);
    for (unsigned option = 0; option < OPTIONS; option++)
        if (takes(command->required, option))
            printf(" %s %s", TABLE[option].name, value_of(option));
    printf("%s\n\n%s\n", command->optional ? " [OPTION]..." : "", command->summary);
    if (command->required | command->optional)
        putchar('\n');
    print_options(command->required);
    print_options(command->optional);
}

symphony_status about(enum option_id option, symphony_status status)
{
    return status == SYMPHONY_OK ? status
                                 : fail(status, "%s: %s", TABLE[option].name, failure_text());
}

symphony_status option_name(const struct invocation *call, enum option_id option,
                            const struct name *table, const char *what, uint32_t *value)
{
    const char *text = call->options[option];

    return text ? about(option, parse_name(table, what, text, value)) : SYMPHONY_OK;
}

symphony_status option_number(const struct invocation *call, enum option_id option, size_t least,
                              size_t most, size_t *value)
{
    const char *text = call->options[option];

    return text ? about(option, parse_number(text, least, most, value)) : SYMPHONY_OK;
}

symphony_status option_hex(const struct invocation *call, enum option_id option,
                           struct buffer *bytes)
{
    const char *text = call->options[option];
    if (!text)
        return SYMPHONY_OK;

    size_t most = strlen(text);
    uint8_t *room = buffer_reserve(bytes, most);
    return room ? about(option, parse_hex(text, room, most, &bytes->length)) : out_of_memory();
}
