#include "vtpm/launcher/command_line.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "vtpm/handover.h"

enum option_kind {
    PASSED_ON = 1,
    QUESTION,
    TPM2,
    STATE,
    KEY,
    MIGRATION_KEY,
    SECCOMP,
    CONTROL,
    SERVER,
    PID,
};

/* All of swtpm's, so that an abbreviation or an argument means here what it means there. */
static const char LETTERS[] = "+:dhp:f:tr:";
static const struct option OPTIONS[] = {
    {"ctrl", required_argument, NULL, CONTROL},
    {"daemon", no_argument, NULL, PASSED_ON},
    {"fd", required_argument, NULL, 'f'},
    {"flags", required_argument, NULL, PASSED_ON},
    {"help", no_argument, NULL, QUESTION},
    {"key", required_argument, NULL, KEY},
    {"locality", required_argument, NULL, PASSED_ON},
    {"log", required_argument, NULL, PASSED_ON},
    {"migration-key", required_argument, NULL, MIGRATION_KEY},
    {"pid", required_argument, NULL, PID},
    {"port", required_argument, NULL, 'p'},
    {"print-capabilities", no_argument, NULL, QUESTION},
    {"print-states", no_argument, NULL, QUESTION},
    {"runas", required_argument, NULL, PASSED_ON},
    {"seccomp", required_argument, NULL, SECCOMP},
    {"server", required_argument, NULL, SERVER},
    {"terminate", no_argument, NULL, PASSED_ON},
    {"tpm2", no_argument, NULL, TPM2},
    {"tpmstate", required_argument, NULL, STATE},
    {NULL},
};

/* Copies what follows `prefix` in the first item of a list with commas that has it. */
static bool find_item(const char *list, const char *prefix, char value[PATH_MAX])
{
    for (const char *item = list; *item; item += strspn(item, ",")) {
        size_t length = strcspn(item, ","), skipped = strlen(prefix);

        if (strncmp(item, prefix, skipped) == 0 && length - skipped < PATH_MAX) {
            *(char *)mempcpy(value, item + skipped, length - skipped) = '\0';
            return true;
        }
        item += length;
    }
    return false;
}

static bool has_long_key(const char *key_options)
{
    char mode[PATH_MAX];

    return find_item(key_options, "mode=", mode) && strcmp(mode, "aes-256-cbc") == 0;
}

static bool is_relative(const char *path)
{
    return path && path[0] != '\0' && path[0] != '/';
}

/* swtpm removes its sockets and its pid file as it ends. Logs and keys it opens at once. */
static bool keeps_relative_path(int kind, const char *value)
{
    char path[PATH_MAX];

    return (kind == CONTROL || kind == SERVER || kind == PID) &&
           find_item(value, kind == PID ? "file=" : "path=", path) && is_relative(path);
}

static symphony_status find_folder(struct command_line *line, const char *state)
{
    char item[PATH_MAX];
    const char *named = getenv("TPM_PATH");

    if (state)
        named = find_item(state, "dir=", item) || find_item(state, "backend-uri=dir://", item)
                    ? item
                    : NULL;
    if (!named)
        return fail(SYMPHONY_E_USAGE, "the state must be in a folder: give --tpmstate dir=FOLDER");
    if (!realpath(named, line->folder))
        return fail(SYMPHONY_E_USAGE, "cannot use the state folder %s: %s; make it first", named,
                    strerror(errno));
    line->has_relative_path |= is_relative(named);
    return SYMPHONY_OK;
}

static symphony_status check_option(int kind, const char *value)
{
    if (kind == KEY)
        return fail(SYMPHONY_E_USAGE, "--key would replace the key that the cluster releases for "
                                      "the state: leave it out");
    if (kind == SECCOMP && strcmp(value, "action=kill") != 0)
        return fail(SYMPHONY_E_USAGE, "the seccomp filter stays on: leave --seccomp out");
    if (kind == MIGRATION_KEY && !has_long_key(value))
        return fail(SYMPHONY_E_USAGE,
                    "swtpm cannot migrate with keys of two lengths: give --migration-key "
                    "mode=aes-256-cbc, or leave it out to use one from the cluster");
    return SYMPHONY_OK;
}

symphony_status command_line_read(struct command_line *line, int argc, char *const *argv)
{
    const char *state = NULL;
    bool tpm2 = false;

    *line = (struct command_line){.has_relative_path = is_relative(getenv("SYMPHONY_CONFIG")) ||
                                                       is_relative(getenv(PARTIES_VARIABLE))};
    for (int kind = 0, at = 1; (kind = getopt_long(argc, argv, LETTERS, OPTIONS, NULL)) != -1;
         at = optind) {
        if (kind == '?' || kind == ':')
            return fail(SYMPHONY_E_USAGE, "the option %s %s: see `symphony-vtpm socket --help`",
                        argv[at], kind == '?' ? "is unknown" : "needs a value");
        TRY(check_option(kind, optarg));
        line->only_asks |= kind == QUESTION || kind == 'h';
        line->has_migration_key |= kind == MIGRATION_KEY;
        line->has_data_socket |= kind == SERVER || kind == 'p' || kind == 'f';
        line->has_relative_path |= keeps_relative_path(kind, optarg);
        tpm2 |= kind == TPM2;
        state = kind == STATE ? optarg : state;
    }
    if (optind < argc)
        return fail(SYMPHONY_E_USAGE, "'%s' is no option: see `symphony-vtpm socket --help`",
                    argv[optind]);
    if (line->only_asks)
        return SYMPHONY_OK;
    if (!tpm2)
        return fail(SYMPHONY_E_USAGE, "there is no TPM 1.2 here: give --tpm2");
    return find_folder(line, state);
}
