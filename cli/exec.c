/* symphony exec: runs a program under an OpenSSL configuration that prefers the provider. */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/cli.h"

#define MODULES "../lib/ossl-modules/"
#define MAX_ANSWER_BYTES 65536

/* "symphony:" in hex. Any other provider takes this for a key, and ours refuses it in these words.
 */
#define GUESSABLE_KEY "73796d70686f6e793a00000000000000"
#define REFUSAL "could be guessed"

static const char *const PROBES[][6] = {
    {"enc", "-aes-128-ecb", "-K", GUESSABLE_KEY},
    {"dgst", "-mac", "HMAC", "-macopt", ("hexkey:" GUESSABLE_KEY)},
};

/* Collects the complaints of a program, with nothing for it to read. */
static symphony_status ask(const char *program, const char *const *words, struct buffer *answer)
{
    const char *argv[1 + COUNT_OF(*PROBES)] = {program};
    posix_spawn_file_actions_t files;
    int ends[2];
    pid_t child = 0;

    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail(SYMPHONY_E_SYSTEM, "cannot make a pipe: %s", strerror(errno));
    memcpy(argv + 1, words, sizeof *PROBES);
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDERR_FILENO);

    int error = posix_spawnp(&child, program, &files, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&files);
    close(ends[1]);
    symphony_status status = error == 0
                                 ? read_descriptor(ends[0], MAX_ANSWER_BYTES, answer)
                                 : fail(SYMPHONY_E_CONFIG, "cannot run %s to try the provider: %s",
                                        program, strerror(error));
    close(ends[0]);
    if (error == 0)
        waitpid(child, NULL, 0);
    return status;
}

/* OpenSSL goes on without a provider that fails to load, so only an answer from ours proves it. */
static symphony_status prove(const char *openssl, const char *module)
{
    for (size_t i = 0; i < COUNT_OF(PROBES); i++) {
        struct buffer answer = {0};
        symphony_status status = ask(openssl, PROBES[i], &answer);

        if (status == SYMPHONY_OK && !strstr((const char *)answer.bytes, REFUSAL))
            status =
                fail(SYMPHONY_E_CONFIG,
                     "%s does not use the provider, and would take a reference for a real key; "
                     "`%s list -providers -provider %s` may say why",
                     openssl, openssl, module);
        buffer_free(&answer);
        TRY(status);
    }
    return SYMPHONY_OK;
}

symphony_status run_exec(const struct invocation *call)
{
    char module[PATH_MAX], config[PATH_MAX];

    TRY(installed_file(MODULES "symphony.so", module));
    TRY(installed_file(MODULES "symphony.cnf", config));
    if (setenv("SYMPHONY_MODULE", module, 1) != 0 || setenv("OPENSSL_CONF", config, 1) != 0)
        return out_of_memory();
    TRY(prove(strcmp(basename(call->operand), "openssl") == 0 ? call->operand : "openssl", module));
    execvp(call->operand, call->rest);
    return fail(SYMPHONY_E_USAGE, "cannot run %s: %s", call->operand, strerror(errno));
}
