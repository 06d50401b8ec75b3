/* Running another program for what it prints. */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/cli.h"

#define MAX_PRINTED_BYTES 65536

symphony_status run_program(const char *const *argv, struct buffer *printed)
{
    posix_spawn_file_actions_t files;
    int ends[2], how = 0;
    pid_t child = 0;

    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail(SYMPHONY_E_SYSTEM, "cannot make a pipe: %s", strerror(errno));
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDERR_FILENO);
    int error = posix_spawnp(&child, argv[0], &files, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&files);
    close(ends[1]);

    symphony_status status =
        error == 0 ? read_descriptor(ends[0], MAX_PRINTED_BYTES, printed)
                   : fail(SYMPHONY_E_CONFIG, "cannot run %s: %s", argv[0], strerror(error));
    close(ends[0]);
    if (error == 0)
        waitpid(child, &how, 0);
    TRY(status);
    return how == 0 ? SYMPHONY_OK
                    : fail(SYMPHONY_E_UNAVAILABLE, "%s", (const char *)printed->bytes);
}
