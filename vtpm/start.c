/* What happens as swtpm loads this library:
 * before its main(), its --runas and its seccomp filter. */
#include <errno.h>
#include <limits.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "proto/descriptors.h"
#include "proto/text.h"
#include "vtpm/root.h"
#include "vtpm/self_test.h"
#include "vtpm/storage.h"

/* The archive was compiled for a program, and can reach no variable of another library. */
extern FILE *__real_stderr;
FILE *__wrap_stderr;

static symphony_status hand_key_to_swtpm(const char *variable, const char *purpose)
{
    const char *number = getenv(variable);
    uint8_t key[SWTPM_KEY_BYTES];
    uint64_t fd = 0;

    if (!number)
        return SYMPHONY_OK;
    TRY(parse_number(number, 0, INT_MAX, &fd));

    symphony_status status = root_release_key(purpose, key);
    if (status == SYMPHONY_OK && write((int)fd, key, sizeof key) != sizeof key)
        status = fail(SYMPHONY_E_SYSTEM, "cannot give swtpm its key: %s", strerror(errno));
    sodium_memzero(key, sizeof key);
    close((int)fd);
    return status;
}

static symphony_status start(void)
{
    const char *folder = getenv(STATE_FOLDER_VARIABLE);

    if (!folder || !getenv(STATE_KEY_VARIABLE))
        return fail(SYMPHONY_E_USAGE, "this libtpms works only under symphony-vtpm: start that");
    TRY(hold_standard_descriptors());
    TRY(root_open(folder));
    TRY(self_test());
    storage_guard(folder);
    TRY(hand_key_to_swtpm(STATE_KEY_VARIABLE, "state"));
    return hand_key_to_swtpm(MIGRATION_KEY_VARIABLE, "migration");
}

__attribute__((constructor)) static void start_or_exit(void)
{
    __wrap_stderr = __real_stderr;

    symphony_status status = start();
    if (status != SYMPHONY_OK)
        _exit(report_failure(status));
}
