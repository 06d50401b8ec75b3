/* What the commands have in common. Each returns a status, and main() prints its cause. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "client/symphony.h"
#include "proto/catalog.h"

enum option_id {
    OPTION_IN,
    OPTION_OUT,
    OPTION_JSON,
    OPTION_KEY,
    OPTION_TYPE,
    OPTION_BYTES,
    OPTION_ALLOW,
    OPTION_RAW,
    OPTION_MODE,
    OPTION_IV,
    OPTION_NO_PAD,
    OPTION_SBOX,
    OPTION_OP,
    OPTIONS
};

#define TAKES(option) (1ULL << OPTION_##option)

struct invocation {
    const char *operand;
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
    bool offline; /* it needs no client.conf */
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

void print_json_string(const char *text);

command_function run_dev_up, run_dev_down, run_status, run_bench;
command_function run_key_create, run_key_import, run_key_list, run_key_show, run_key_delete;
command_function run_encrypt, run_decrypt;

#endif
