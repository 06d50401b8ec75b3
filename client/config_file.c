#include "client/config_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "proto/descriptors.h"

/* Whoever may read the file can hold a lock on it, and must not hold a call up. */
#define LOCK_PATIENCE_MS 1000
#define LOCK_POLL_MS 5

#define DRAFT_SUFFIX ".draft"
#define ACL_ATTRIBUTE "system.posix_acl_access"
#define MAX_ACL_BYTES 4096

static symphony_status cannot_write(const char *path, const char *cause)
{
    return fail(SYMPHONY_E_CONFIG, "cannot write %s: %s", path, cause);
}

/* Such a lock also keeps out other threads, and outlasts the closing of other descriptors. */
static bool set_lock(int fd, short type)
{
    return fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = type}) == 0;
}

/* The holder of the lock may have replaced the file, which then needs opening again. */
static symphony_status try_to_open(struct config_file *file, bool *locked)
{
    struct stat named;

    file->fd = above_standard(open(file->path, O_RDWR | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
    if (file->fd < 0)
        return cannot_write(file->path, strerror(errno));
    if (!set_lock(file->fd, F_WRLCK))
        return errno == EAGAIN ? SYMPHONY_OK : cannot_write(file->path, strerror(errno));
    if (fstat(file->fd, &file->about) != 0 || stat(file->path, &named) != 0)
        return cannot_write(file->path, strerror(errno));
    *locked = named.st_dev == file->about.st_dev && named.st_ino == file->about.st_ino;
    return SYMPHONY_OK;
}

symphony_status config_file_open(struct config_file *file, const char *path)
{
    int64_t deadline = clock_ms() + LOCK_PATIENCE_MS;
    bool locked = false;

    *file = (struct config_file){path, -1};
    if (stat(path, &file->about) != 0)
        return cannot_write(path, strerror(errno));
    if (!S_ISREG(file->about.st_mode))
        return cannot_write(path, "it is not a regular file");
    if (!(file->about.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)))
        return cannot_write(path, "it is read-only");
    for (;; sleep_ms(LOCK_POLL_MS)) {
        TRY(try_to_open(file, &locked));
        if (locked)
            return SYMPHONY_OK;
        config_file_close(file);
        if (clock_ms() >= deadline)
            return cannot_write(path, "another process has locked it");
    }
}

/* A draft may have inherited an ACL from its folder that the file has not. */
static bool copy_acl(int from, int to)
{
    uint8_t acl[MAX_ACL_BYTES];
    ssize_t length = fgetxattr(from, ACL_ATTRIBUTE, acl, sizeof acl);

    if (length >= 0)
        return fsetxattr(to, ACL_ATTRIBUTE, acl, (size_t)length, 0) == 0;
    return errno == ENOTSUP ||
           (errno == ENODATA && (fremovexattr(to, ACL_ATTRIBUTE) == 0 || errno == ENODATA));
}

static bool copy_rights(const struct config_file *file, int draft)
{
    const struct stat *like = &file->about;
    struct stat made;

    return fstat(draft, &made) == 0 &&
           ((made.st_uid == like->st_uid && made.st_gid == like->st_gid) ||
            fchown(draft, like->st_uid, like->st_gid) == 0) &&
           copy_acl(file->fd, draft) && fchmod(draft, like->st_mode & ACCESSPERMS) == 0;
}

static bool write_all(int fd, struct span text)
{
    for (size_t done = 0; done < text.length;) {
        ssize_t wrote = write(fd, text.bytes + done, text.length - done);

        if (wrote < 0 && errno != EINTR)
            return false;
        done += wrote > 0 ? (size_t)wrote : 0;
    }
    return true;
}

/* The draft has one name, which the lock guards. So what a crash leaves, the next writer removes.
 * If a crash undoes the renaming, the client only has to follow again. */
symphony_status config_file_replace(const struct config_file *file, struct span text)
{
    char name[PATH_MAX + sizeof DRAFT_SUFFIX];

    if (file->about.st_nlink > 1)
        return cannot_write(file->path, "it has a second name, which would keep the old text");
    snprintf(name, sizeof name, "%s" DRAFT_SUFFIX, file->path);
    unlink(name);

    int draft = above_standard(open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (draft < 0)
        return cannot_write(name, strerror(errno));

    bool done = copy_rights(file, draft) && write_all(draft, text) && fsync(draft) == 0 &&
                rename(name, file->path) == 0;
    symphony_status status = done ? SYMPHONY_OK : cannot_write(file->path, strerror(errno));
    close(draft);
    if (!done)
        unlink(name);
    return status;
}

/* Closing alone would leave the lock with the child of another thread's fork. */
void config_file_close(struct config_file *file)
{
    if (file->fd < 0)
        return;
    set_lock(file->fd, F_UNLCK);
    close(file->fd);
    file->fd = -1;
}
