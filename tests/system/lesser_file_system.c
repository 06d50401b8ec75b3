/* Preloaded, this answers as NFS does: there is no O_TMPFILE and no RENAME_NOREPLACE.
 * With NO_LINKS there are no hard links either, as on many FUSE file systems. */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static int refuse(int error)
{
    errno = error;
    return -1;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved. */
int open(const char *path, int flags, ...)
{
    va_list arguments;

    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return (flags & O_TMPFILE) == O_TMPFILE ? refuse(EOPNOTSUPP)
                                            : openat(AT_FDCWD, path, flags, mode);
}

int renameat2(int from_folder, const char *from, int to_folder, const char *to, unsigned flags)
{
    return flags ? refuse(EINVAL) : renameat(from_folder, from, to_folder, to);
}

#ifdef NO_LINKS
int link(const char *from, const char *to)
{
    (void)from, (void)to;
    return refuse(EPERM);
}
#endif
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
