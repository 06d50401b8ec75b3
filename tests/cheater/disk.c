/*
 * A crash, or a full disk, at a chosen event of a change. The events are its rounds, each wait for
 * the disk, and the first and the third write after one. SQLite's calls come here because a
 * program's own functions stand before the C library's.
 */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/cheater/cheater.h"

static _Thread_local unsigned events, writes;
static _Thread_local struct orders counted_for;
static _Thread_local bool full;

void store_event(void)
{
    char thread[16] = "";

    prctl(PR_GET_NAME, thread);
    if (strcmp(thread, "mpcd-store") != 0)
        return;

    struct orders orders = read_orders();
    if (memcmp(&orders, &counted_for, sizeof orders) != 0) {
        counted_for = orders;
        events = 0;
        full = false;
    }
    if (!(ordered(&orders, "crash") || ordered(&orders, "fill-disk")) || events++ != orders.number)
        return;
    note_done();
    full = true;
    if (ordered(&orders, "crash"))
        kill(getpid(), SIGKILL);
}

/* The C library's parameter names are reserved. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
ssize_t pwrite64(int fd, const void *bytes, size_t length, off64_t at)
{
    if (full || ++writes == 1 || writes == 3)
        store_event();
    errno = ENOSPC;
    return full ? -1 : syscall(SYS_pwrite64, fd, bytes, length, at);
}

int fdatasync(int fd)
{
    writes = 0;
    store_event();
    return (int)syscall(SYS_fdatasync, fd);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
