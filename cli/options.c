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
    [OPTION_FROM] = {"--from", NULL, "KEY", "the parent, made with --allow derive"},
    [OPTION_WITH] = {"--with", NULL, "KEY", "the wrapping key, made with --allow wrap"},
    [OPTION_TYPE] = {"--type", NULL, "TYPE", "aes-128, aes-192, aes-256 or secret"},
    [OPTION_BYTES] = {"--bytes", NULL, "N", "the length of a secret, 1 to 1024 (default 32)"},
    [OPTION_ALLOW] = {"--allow", NULL, "LIST",
                      "only these mechanisms and usages (gcm,encrypt); or derive; or wrap"},
    [OPTION_EXTRACTABLE] = {"--extractable", NULL, NULL, "let the key be wrapped"},
    [OPTION_MIN_TAG_BYTES] = {"--min-tag-bytes", NULL, "N", "refuse shorter tags"},
    [OPTION_CLUSTER_IV] = {"--cluster-iv", NULL, NULL,
                           "only the daemons choose IVs; needs --allow gcm or ctr"},
    [OPTION_CHILD_TYPE] = {"--child-type", NULL, "TYPE",
                           "of the keys that it derives or unwraps (default: its own)"},
    [OPTION_CHILD_BYTES] = {"--child-bytes", NULL, "N", "their length, if they are secrets"},
    [OPTION_CHILD_ALLOW] = {"--child-allow", NULL, "LIST", "the most that they may allow"},
    [OPTION_CHILD_EXTRACTABLE] = {"--child-extractable", NULL, NULL, "they may be extractable"},
    [OPTION_RAW] = {"--raw", NULL, NULL, "the input is the key's bytes, not hex"},
    [OPTION_COMPONENT] = {"--component", NULL, "I/N",
                          "this is XOR component I of N; see `key combine`"},
    [OPTION_CHECK] = {"--check", NULL, "HEX", "the check value, of 3 bytes"},
    [OPTION_LABEL] = {"--label", NULL, "TEXT", "what the key is for (HKDF's salt)"},
    [OPTION_CONTEXT] = {"--context", NULL, "HEX", "whom it is for (HKDF's info)"},
    [OPTION_KDF] = {"--kdf", NULL, "KDF", "kbkdf (the default) or hkdf"},
    [OPTION_PRF] = {"--prf", NULL, "MAC",
                    "cmac or hmac-HASH (default: cmac for kbkdf from AES, else hmac-sha256)"},
    [OPTION_WRAP_MODE] = {"--mode", NULL, "MODE", "kw or kwp (default: kw if the key fits it)"},
    [OPTION_HEX] = {"--hex", NULL, NULL, "write hex, as on a terminal"},
    [OPTION_MODE] = {"--mode", NULL, "MODE", "ecb, cbc, cfb, ofb, ctr or gcm"},
    [OPTION_ALG] = {"--alg", NULL, "ALG", "cmac, gmac, kmac-128, kmac-256 or hmac-HASH"},
    [OPTION_HASH_ALG] = {"--alg", NULL, "HASH",
                         "sha256, sha384, sha512, sha3-256, sha3-384 or sha3-512"},
    [OPTION_IV] = {"--iv", NULL, "HEX",
                   "gmac needs one; ciphers without one put a fresh IV before the ciphertext"},
    [OPTION_AAD] = {"--aad", NULL, "HEX", "what gcm authenticates and does not encrypt"},
    [OPTION_TAG_BYTES] = {"--tag-bytes", NULL, "N", "the length of the tag"},
    [OPTION_CUSTOM] = {"--custom", NULL, "TEXT", "KMAC's customisation string"},
    [OPTION_XOF] = {"--xof", NULL, NULL, "KMAC as an XOF"},
    [OPTION_VERIFY] = {"--verify", NULL, "HEX",
                       "check this tag, print nothing, and exit with 1 if it is wrong"},
    [OPTION_LINES] = {"--lines", NULL, NULL, "each line is a message"},
    [OPTION_NO_PAD] = {"--no-pad", NULL, NULL, "whole blocks only, and no PKCS#7 padding"},
    [OPTION_SBOX] = {"--sbox", NULL, "MODE", "auto (the default), circuit, lut16 or lut256"},
    [OPTION_OP] = {"--op", NULL, "OP", "measure only this mechanism"},
};

static bool takes(uint64_t set, unsigned option)
{
    return (set >> option & 1) != 0;
}

static bool spells(const char *word, size_t length, unsigned option)
{
    const char *name = TABLE[option].name, *letter = TABLE[option].letter;

    return (strlen(name) == length && strncmp(word, name, length) == 0) ||
           (letter && strcmp(word, letter) == 0);
}

static unsigned find_option(const struct command *command, const char *word, size_t length)
{
    unsigned option = 0;

    while (option < OPTIONS &&
           !(takes(command->required | command->optional, option) && spells(word, length, option)))
        option++;
    return option;
}

/* Takes the option at **argv, and its value if it has one. */
static symphony_status take_option(const struct command *command, char ***argv,
                                   struct invocation *call)
{
    const char *word = **argv;
    size_t length = strcspn(word, "=");
    unsigned option = find_option(command, word, length);
    const char *attached = word[length] ? word + length + 1 : NULL;

    if (option == OPTIONS)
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
    if (command->runs_program && *argv && ((*argv)[0] != '-' || strcmp(*argv, "--") == 0)) {
        call->rest = argv + ((*argv)[0] == '-');
        call->operand = *call->rest;
    }
    for (; *argv && !call->rest; argv++) {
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
