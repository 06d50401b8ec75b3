/* Commands that change one file take turns. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mpcd/mpcctl/mpcctl.h"

/* The file itself cannot carry the lock: it is replaced, and whoever may read it could hold a
 * revocation up. */
symphony_status lock_for_change(const char *path)
{
    char real[PATH_MAX], name[PATH_MAX + sizeof ".lock"];
    struct stat file;

    if (!realpath(path, real) || stat(real, &file) != 0)
        return fail(SYMPHONY_E_CONFIG, "cannot read %s: %s", path, strerror(errno));
    snprintf(name, sizeof name, "%s.lock", real);

    /* One that root makes must not shut the file's owner out. */
    int fd = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool ready = fd >= 0
                     ? fchown(fd, file.st_uid, file.st_gid) == 0 || errno == EPERM
                     : errno == EEXIST && (fd = open(name, O_RDWR | O_NOFOLLOW | O_CLOEXEC)) >= 0;
    if (!ready || flock(fd, LOCK_EX) != 0)
        return fail(SYMPHONY_E_SYSTEM, "cannot write %s: %s", name, strerror(errno));
    return SYMPHONY_OK;
}
