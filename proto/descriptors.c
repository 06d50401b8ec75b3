#include "proto/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The stand-in is a folder, since /dev/null could be opened anew as /dev/stdin, and would then pass
 * for empty input. open() gives the lowest free number, which is the closed one. */
symphony_status hold_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/", O_PATH) != fd)
            return fail(SYMPHONY_E_SYSTEM, "cannot stand in for the closed descriptor %d: %s", fd,
                        strerror(errno));
    return SYMPHONY_OK;
}

symphony_status flush_output(symphony_status status)
{
    bool flushed = fflush(stdout) == 0;

    if (status != SYMPHONY_OK || (flushed && !ferror(stdout)))
        return status;
    return fail(SYMPHONY_E_SYSTEM, "cannot write the output: %s",
                flushed ? "a part of it was lost" : strerror(errno));
}

int above_standard(int fd)
{
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;

    int higher = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), error = errno;
    close(fd);
    errno = error;
    return higher;
}

bool descriptor_allows(int fd, int access)
{
    int flags = fcntl(fd, F_GETFL);

    if (flags >= 0 && !(flags & O_PATH) &&
        ((flags & O_ACCMODE) == access || (flags & O_ACCMODE) == O_RDWR))
        return true;
    errno = EBADF;
    return false;
}
