/* symphony: the command. It finds what to run, and turns a status into an exit code. */
#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "cli/cli.h"

#define FILES (TAKES(IN) | TAKES(OUT))
#define CIPHER (FILES | TAKES(IV) | TAKES(AAD) | TAKES(TAG_BYTES) | TAKES(NO_PAD) | TAKES(SBOX))
#define CHILD                                                                                      \
    (TAKES(CHILD_TYPE) | TAKES(CHILD_BYTES) | TAKES(CHILD_ALLOW) | TAKES(CHILD_EXTRACTABLE))
#define RULES                                                                                      \
    (TAKES(BYTES) | TAKES(ALLOW) | TAKES(EXTRACTABLE) | TAKES(MIN_TAG_BYTES) | TAKES(CLUSTER_IV) | \
     CHILD)

static const struct command COMMANDS[] = {
    {"dev up", "DIR", 0, 0, run_dev_up,
     "Start a cluster on this host, to try things; make it first if need be.", .offline = true},
    {"dev down", "DIR", 0, 0, run_dev_down, "Stop that cluster, and keep its keys.",
     .offline = true},
    {"status", NULL, 0, TAKES(JSON), run_status, "Show the state of each daemon."},
    {"token list", NULL, 0, TAKES(JSON), run_token_list,
     "List the PKCS#11 tokens and their slots."},
    {"key create", "NAME", TAKES(TYPE), RULES, run_key_create,
     "Generate a key that is never in one place."},
    {"key import", "NAME", TAKES(TYPE),
     RULES | TAKES(IN) | TAKES(RAW) | TAKES(COMPONENT) | TAKES(CHECK), run_key_import,
     "Split a known key, read as hex, among the daemons."},
    {"key combine", "NAME", TAKES(CHECK), 0, run_key_combine,
     "Make a key from its imported components."},
    {"key derive", "NAME", TAKES(FROM) | TAKES(TYPE) | TAKES(LABEL),
     RULES | TAKES(CONTEXT) | TAKES(KDF) | TAKES(PRF), run_key_derive,
     "Derive a key from another, inside the cluster."},
    {"key wrap", "NAME", TAKES(WITH), TAKES(OUT) | TAKES(WRAP_MODE) | TAKES(HEX), run_key_wrap,
     "Write an extractable key, wrapped."},
    {"key unwrap", "NAME", TAKES(WITH) | TAKES(TYPE), RULES | TAKES(IN) | TAKES(WRAP_MODE),
     run_key_unwrap, "Make a key from a wrapped one, read as bytes or hex."},
    {"key list", NULL, 0, TAKES(JSON), run_key_list, "List the keys."},
    {"key show", "NAME", 0, TAKES(JSON), run_key_show, "Describe a key."},
    {"key ref", "NAME", 0, 0, run_key_ref, "Print the hex to give openssl in place of the key."},
    {"key delete", "NAME", 0, 0, run_key_delete, "Destroy a key, beyond recall."},
    {"encrypt", NULL, TAKES(KEY) | TAKES(MODE), CIPHER, run_encrypt, "Encrypt with AES."},
    {"decrypt", NULL, TAKES(KEY) | TAKES(MODE), CIPHER, run_decrypt, "Decrypt with AES."},
    {"mac", NULL, TAKES(KEY) | TAKES(ALG),
     FILES | TAKES(IV) | TAKES(TAG_BYTES) | TAKES(CUSTOM) | TAKES(XOF) | TAKES(VERIFY) |
         TAKES(LINES) | TAKES(SBOX),
     run_mac, "Print or verify a MAC."},
    {"hash", NULL, TAKES(HASH_ALG), FILES | TAKES(LINES), run_hash,
     "Print a hash that no daemon learns."},
    {"seal", NULL, TAKES(KEY), FILES, run_seal,
     "Encrypt and authenticate a file of any size, fast."},
    {"unseal", NULL, TAKES(KEY), FILES, run_unseal, "Open a sealed file."},
    {"exec", "COMMAND", 0, 0, run_exec,
     "Run a program whose OpenSSL takes references under the standard names.", .offline = true,
     .runs_program = true},
    {"bench", NULL, 0, TAKES(OP) | TAKES(JSON), run_bench, "Measure the cluster's speed."},
};

static int exit_code(symphony_status status)
{
    switch (status) {
    case SYMPHONY_OK:
        return 0;
    case SYMPHONY_E_VERDICT:
        return 1;
    case SYMPHONY_E_DENIED:
    case SYMPHONY_E_LOGIN:
    case SYMPHONY_E_LOCKED:
        return 3;
    case SYMPHONY_E_UNAVAILABLE:
        return 4;
    case SYMPHONY_E_CHEATED:
    case SYMPHONY_E_MISMATCH:
        return 5;
    default:
        return 2;
    }
}

static void print_overview(FILE *out)
{
    fputs("Usage: symphony COMMAND [OPTION]...\n\n"
          "Uses symmetric keys that three daemons hold as shares.\n\n",
          out);
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        fprintf(out, "  %-12s %s\n", COMMANDS[i].name, COMMANDS[i].summary);
    fputs("\n`symphony COMMAND --help` shows a command's options. The cluster is the one in\n"
          "$SYMPHONY_CONFIG, ~/.config/symphony/client.conf or /etc/symphony/client.conf.\n",
          out);
}

/* How many words the command's name has, or 0 if `argv` does not begin with it. */
static size_t words_of_name(const struct command *command, char **argv)
{
    const char *name = command->name;
    char word[LIST_ITEM_BYTES];
    size_t count = 0;

    for (; next_item(&name, word); count++)
        if (!argv[count] || strcmp(argv[count], word) != 0)
            return 0;
    return count;
}

static bool is_help(const char *word)
{
    return word && (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0);
}

static symphony_status run(const struct command *command, char **argv)
{
    struct invocation call = {0};

    symphony_status status = parse_arguments(command, argv, &call);
    for (char **word = argv; status != SYMPHONY_OK && *word; word++) {
        if (is_help(*word)) {
            print_command_help(command);
            return SYMPHONY_OK;
        }
    }
    if (status != SYMPHONY_OK)
        return fail(status, "%s; see `symphony %s --help`", failure_text(), command->name);

    if (!command->offline)
        status = symphony_open(NULL, &call.client);
    if (status == SYMPHONY_OK)
        status = command->run(&call);
    symphony_close(call.client);
    return status;
}

static symphony_status dispatch(char **argv)
{
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        size_t words = words_of_name(&COMMANDS[i], argv);
        if (words > 0)
            return run(&COMMANDS[i], argv + words);
    }
    if (argv[0] && strcmp(argv[0], "--version") == 0) {
        printf("symphony %s\n", symphony_version());
        return SYMPHONY_OK;
    }
    if (argv[0] && (is_help(argv[0]) || is_help(argv[1]) || strcmp(argv[0], "help") == 0)) {
        print_overview(stdout);
        return SYMPHONY_OK;
    }
    print_overview(stderr);
    fputc('\n', stderr);
    if (!argv[0])
        return fail(SYMPHONY_E_USAGE, "name one of these commands");
    return fail(SYMPHONY_E_USAGE, "'%s%s%s' is not one of these commands", argv[0],
                argv[1] ? " " : "", argv[1] ? argv[1] : "");
}

int main(int argc, char **argv)
{
    /* This process holds plaintext, and for a moment an imported key. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});

    symphony_status status = sodium_init() < 0 ? fail(SYMPHONY_E_SYSTEM, "cannot start libsodium")
                                               : dispatch(argc > 0 ? argv + 1 : argv);
    if (fflush(stdout) != 0 && status == SYMPHONY_OK)
        status = fail(SYMPHONY_E_SYSTEM, "cannot write the output: %s", strerror(errno));
    if (status != SYMPHONY_OK)
        fprintf(stderr, "symphony: %s\n", failure_text());
    return exit_code(status);
}
