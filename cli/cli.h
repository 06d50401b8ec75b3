/* What the commands have in common. Each returns a status, and main() prints its cause. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <limits.h>

#include "client/symphony.h"
#include "proto/catalog.h"

enum option_id {
    OPTION_IN,
    OPTION_OUT,
    OPTION_JSON,
    OPTION_KEY,
    OPTION_FROM,
    OPTION_WITH,
    OPTION_TYPE,
    OPTION_BYTES,
    OPTION_ALLOW,
    OPTION_EXTRACTABLE,
    OPTION_MIN_TAG_BYTES,
    OPTION_CLUSTER_IV,
    OPTION_CHILD_TYPE,
    OPTION_CHILD_BYTES,
    OPTION_CHILD_ALLOW,
    OPTION_CHILD_EXTRACTABLE,
    OPTION_RAW,
    OPTION_COMPONENT,
    OPTION_CHECK,
    OPTION_LABEL,
    OPTION_CONTEXT,
    OPTION_KDF,
    OPTION_PRF,
    OPTION_WRAP_MODE,
    OPTION_HEX,
    OPTION_MODE,
    OPTION_ALG,
    OPTION_HASH_ALG,
    OPTION_IV,
    OPTION_AAD,
    OPTION_TAG_BYTES,
    OPTION_CUSTOM,
    OPTION_XOF,
    OPTION_VERIFY,
    OPTION_LINES,
    OPTION_NO_PAD,
    OPTION_SBOX,
    OPTION_OP,
    OPTIONS
};

#define TAKES(option) (1ULL << OPTION_##option)

struct invocation {
    const char *operand;
    char **rest; /* the words from the operand on, for a command that runs another */
    const char *options[OPTIONS]; /* NULL if not given; "" for a switch that is */
    symphony_client *client;      /* if the command needs one */
};

typedef symphony_status command_function(const struct invocation *call);

struct command {
    const char *name;    /* one or two words */
    const char *operand; /* what its one operand is, or NULL */
    uint64_t required, optional;
    command_function *run;
    const char *summary;
    bool offline;      /* it needs no client.conf */
    bool runs_program; /* its operand and all that follows are a command line */
};

/* Fills in the operand and the options from the words after the command's name. */
symphony_status parse_arguments(const struct command *command, char **argv,
                                struct invocation *call);
void print_command_help(const struct command *command);

/* Puts the option's name before the cause of `status`, if that is a failure. */
symphony_status about(enum option_id option, symphony_status status);

/* Each leaves its output alone if the option was not given. */
symphony_status option_name(const struct invocation *call, enum option_id option,
                            const struct name *table, const char *what, uint32_t *value);
symphony_status option_number(const struct invocation *call, enum option_id option, size_t least,
                              size_t most, size_t *value);
symphony_status option_hex(const struct invocation *call, enum option_id option,
                           struct buffer *bytes);

/* A file of this installation, by its path from the folder of the running program. */
symphony_status installed_file(const char *relative, char path[PATH_MAX]);

void print_json_string(const char *text);

command_function run_dev_up, run_dev_down, run_status, run_bench;
command_function run_key_create, run_key_import, run_key_list, run_key_show, run_key_delete;
command_function run_token_list, run_key_ref, run_exec, run_key_combine, run_key_derive,
    run_key_wrap, run_key_unwrap;
command_function run_encrypt, run_decrypt, run_seal, run_unseal, run_mac, run_hash;

#endif
