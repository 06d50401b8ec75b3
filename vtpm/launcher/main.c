/* symphony-vtpm: becomes the stock swtpm, with our libtpms in place of the stock one. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "proto/descriptors.h"
#include "proto/wire.h"
#include "vtpm/handover.h"
#include "vtpm/launcher/command_line.h"

#define LIBRARY_FOLDER "../lib/symphony"
#define KEY_OPTION_BYTES 64

static const char USAGE[] =
    "Usage: symphony-vtpm socket --tpm2 --tpmstate dir=FOLDER [OPTION]...\n"
    "\n"
    "Runs swtpm as a TPM 2.0 whose symmetric keys and sealed secrets need a Symphony cluster.\n"
    "SYMPHONY_CONFIG names the client.conf of this VM. The options are swtpm's, except for --key\n"
    "and --seccomp: `symphony-vtpm socket --help` lists them.\n";

static symphony_status set_variable(const char *name, const char *value)
{
    return setenv(name, value, 1) == 0 ? SYMPHONY_OK : out_of_memory();
}

static symphony_status choose_our_libtpms(void)
{
    char self[PATH_MAX], folder[PATH_MAX + sizeof LIBRARY_FOLDER],
        library[sizeof folder + NAME_MAX];

    if (!realpath("/proc/self/exe", self))
        return fail(SYMPHONY_E_SYSTEM, "cannot find this program: %s", strerror(errno));
    snprintf(folder, sizeof folder, "%s/" LIBRARY_FOLDER, dirname(self));
    snprintf(library, sizeof library, "%s/libtpms.so.0", folder);
    if (access(library, R_OK) != 0)
        return fail(SYMPHONY_E_CONFIG, "cannot read %s: %s; install Symphony again", library,
                    strerror(errno));
    return set_variable("LD_LIBRARY_PATH", folder);
}

static void add_word(struct buffer *words, const char *word)
{
    put_bytes(words, &word, sizeof word);
}

/* Adds `option` with a pipe to read the key from, and leaves the other end in `variable`. */
static symphony_status add_key_option(struct buffer *words, const char *option,
                                      char value[KEY_OPTION_BYTES], const char *variable)
{
    int ends[2];

    /* Without the shim, swtpm must find the pipe empty and not wait for it. */
    if (pipe2(ends, O_NONBLOCK) != 0)
        return fail(SYMPHONY_E_SYSTEM, "cannot make a pipe: %s", strerror(errno));
    snprintf(value, KEY_OPTION_BYTES, "%d", ends[1]);
    TRY(set_variable(variable, value));
    snprintf(value, KEY_OPTION_BYTES, "fd=%d," SWTPM_KEY_FORMAT, ends[0]);
    add_word(words, option);
    add_word(words, value);
    return SYMPHONY_OK;
}

static symphony_status hand_over(const struct command_line *line, struct buffer *words)
{
    static char state_key[KEY_OPTION_BYTES], migration_key[KEY_OPTION_BYTES];

    TRY(choose_our_libtpms());
    TRY(set_variable(STATE_FOLDER_VARIABLE, line->folder));
    unsetenv(RELATIVE_PATHS_VARIABLE);
    if (line->has_relative_path)
        TRY(set_variable(RELATIVE_PATHS_VARIABLE, "1"));

    /* A killed QEMU says no goodbye, but its socket closes. A server's clients come and go. */
    if (!line->has_data_socket)
        add_word(words, "--terminate");
    TRY(add_key_option(words, "--key", state_key, STATE_KEY_VARIABLE));

    /* QEMU asks for the state decrypted, and would put it so into migrations and snapshots. */
    unsetenv(MIGRATION_KEY_VARIABLE);
    if (line->has_migration_key)
        return SYMPHONY_OK;
    return add_key_option(words, "--migration-key", migration_key, MIGRATION_KEY_VARIABLE);
}

/* Returns only if it fails. */
static symphony_status become_swtpm(int argc, char **argv, struct buffer *words)
{
    struct command_line line;

    if (argc < 1 || strcmp(argv[0], "socket") != 0)
        return fail(SYMPHONY_E_USAGE,
                    "the first word must be 'socket': see `symphony-vtpm --help`");
    TRY(command_line_read(&line, argc, argv));

    add_word(words, SWTPM);
    add_word(words, argv[0]);
    if (!line.only_asks)
        TRY(hand_over(&line, words));
    for (int i = 1; i <= argc; i++)
        add_word(words, argv[i]);
    if (words->failed)
        return out_of_memory();
    execv(SWTPM, (char *const *)words->bytes);
    return fail(SYMPHONY_E_CONFIG, "cannot run " SWTPM ": %s; install swtpm", strerror(errno));
}

static symphony_status run(int argc, char **argv, struct buffer *words)
{
    const char *first = argc > 1 ? argv[1] : "";

    /* swtpm inherits the stand-ins. With --daemon it overwrites descriptors 1 and 2. */
    TRY(hold_standard_descriptors());
    if (strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0)
        fputs(USAGE, stdout);
    else if (strcmp(first, "--version") == 0 || strcmp(first, "-v") == 0)
        puts("symphony-vtpm " SYMPHONY_VERSION);
    else
        return become_swtpm(argc - 1, argv + 1, words);
    return SYMPHONY_OK;
}

int main(int argc, char **argv)
{
    struct buffer words = {0};

    symphony_status status = flush_output(run(argc, argv, &words));
    buffer_free(&words);
    return status == SYMPHONY_OK ? 0 : report_failure(status);
}
