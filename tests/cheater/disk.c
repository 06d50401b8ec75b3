/*
 * A crash, or a full disk, at a chosen event of a change. The events are its rounds, each message
 * that the store lane or the ledger sends, each wait for the disk, and the first and the third
 * write after one. The calls come here because a program's own functions stand before the C
 * library's.
 */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/cheater/cheater.h"

/* Whichever of these threads has the ledger does its writing and sending. */
static const char *const THREADS[] = {"mpcd-store", "mpcd-mesh", "mpcd-ledger"};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct orders counted_for;
static unsigned events;
static bool filled;
static _Thread_local unsigned writes;

static bool thread_makes_changes(void)
{
    char thread[16] = "";

    prctl(PR_GET_NAME, thread);
    for (size_t i = 0; i < COUNT_OF(THREADS); i++)
        if (strcmp(thread, THREADS[i]) == 0)
            return true;
    return false;
}

/* Returns whether the disk is full, which it is for all threads. */
static bool follow_orders(bool is_event)
{
    pthread_mutex_lock(&lock);

    struct orders orders = read_orders();
    if (memcmp(&orders, &counted_for, sizeof orders) != 0) {
        counted_for = orders;
        events = 0;
        filled = false;
    }
    if (is_event && (ordered(&orders, "crash") || ordered(&orders, "fill-disk")) &&
        thread_makes_changes() && events++ == orders.number) {
        note_done();
        filled = true;
        if (ordered(&orders, "crash"))
            kill(getpid(), SIGKILL);
    }

    bool full = filled;
    pthread_mutex_unlock(&lock);
    return full;
}

void store_event(void)
{
    follow_orders(true);
}

/* The C library's parameter names are reserved. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
ssize_t pwrite64(int fd, const void *bytes, size_t length, off64_t at)
{
    writes++;
    if (!follow_orders(writes == 1 || writes == 3))
        return syscall(SYS_pwrite64, fd, bytes, length, at);
    errno = ENOSPC;
    return -1;
}

int fdatasync(int fd)
{
    writes = 0;
    store_event();
    return (int)syscall(SYS_fdatasync, fd);
}

ssize_t send(int fd, const void *bytes, size_t length, int flags)
{
    if (thread_makes_changes())
        store_event();
    return syscall(SYS_sendto, fd, bytes, length, flags, NULL, 0);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
