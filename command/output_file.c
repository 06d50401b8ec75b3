#include "command/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "proto/descriptors.h"

#define MAX_LINKS 40 /* as in the kernel */

symphony_status output_failure(const struct output_file *file)
{
    return fail(SYMPHONY_E_SYSTEM, "cannot write %s: %s", file->path, strerror(errno));
}

static symphony_status refuse(const struct output_file *file, int error)
{
    errno = error;
    return output_failure(file);
}

/* The kernel's rule of protected_symlinks: in a folder like /tmp, a stranger's link is a trap. */
static bool is_trap(const struct stat *link, const struct stat *folder)
{
    return (folder->st_mode & S_ISVTX) && (folder->st_mode & S_IWOTH) &&
           link->st_uid != geteuid() && link->st_uid != folder->st_uid;
}

/* Moves `target` to the end of its links. One in /proc is an end: it stands for an open file, and
 * its text is no path to that. `found` has the mode 0 if there is nothing at the end. */
static symphony_status follow_links(struct output_file *file, struct stat *found)
{
    for (unsigned links = 0; links <= MAX_LINKS; links++) {
        char folder[PATH_MAX], text[PATH_MAX] = "";
        struct statfs system;
        struct stat about_folder;

        *found = (struct stat){0};
        if (lstat(file->target, found) != 0)
            return errno == ENOENT ? SYMPHONY_OK : output_failure(file);
        if (!S_ISLNK(found->st_mode))
            return SYMPHONY_OK;
        TRY(path_beside(file->target, "", folder));
        if (statfs(*folder ? folder : ".", &system) != 0 ||
            stat(*folder ? folder : ".", &about_folder) != 0)
            return output_failure(file);
        if (system.f_type == PROC_SUPER_MAGIC)
            return SYMPHONY_OK;
        if (is_trap(found, &about_folder))
            return refuse(file, EACCES);
        if (readlink(file->target, text, sizeof text - 1) < 0)
            return output_failure(file);
        TRY(path_beside(text[0] == '/' ? "" : folder, text, file->target));
    }
    return refuse(file, ELOOP);
}

/* The number of the descriptor of this process that `path` is the link for, or -1. */
static int own_descriptor(const char *path)
{
    char folder[PATH_MAX], real[PATH_MAX], ours[PATH_MAX];
    uint64_t number = 0;

    bool is_ours = path_beside(path, ".", folder) == SYMPHONY_OK && realpath(folder, real) &&
                   realpath("/proc/self/fd", ours) && strcmp(real, ours) == 0 &&
                   parse_number(basename(path), 0, INT_MAX, &number) == SYMPHONY_OK;
    return is_ours ? (int)number : -1;
}

/* A duplicate shares the position and the O_APPEND that the shell gave. Opening anew would not. */
static symphony_status open_in_place(struct output_file *file, const struct stat *found)
{
    int own = own_descriptor(file->target);

    if (own < 0)
        file->fd = open(file->target,
                        O_WRONLY | O_NOCTTY | O_CLOEXEC | (S_ISLNK(found->st_mode) ? O_APPEND : 0));
    else if (descriptor_allows(own, O_WRONLY))
        file->fd = fcntl(own, F_DUPFD_CLOEXEC, 0);
    file->target[0] = '\0';
    return file->fd < 0 ? output_failure(file) : SYMPHONY_OK;
}

symphony_status output_open(struct output_file *file, const char *path, enum output_kind kind)
{
    struct stat found;

    *file = (struct output_file){.fd = -1, .path = path, .kind = kind};
    if (!*path)
        return refuse(file, ENOENT);
    TRY(path_beside("", path, file->target));
    TRY(follow_links(file, &found));
    if (found.st_mode != 0 && kind == OUTPUT_NEW)
        return refuse(file, EEXIST);
    if (found.st_mode != 0 && !S_ISREG(found.st_mode))
        return open_in_place(file, &found);

    file->fd = draft_open(&file->draft, file->target);
    if (file->fd < 0)
        return output_failure(file);

    /* With another owner or group, the old mode would let other people in. */
    if (found.st_mode != 0 && fchown(file->fd, found.st_uid, found.st_gid) == 0)
        fchmod(file->fd, found.st_mode & ACCESSPERMS);
    return SYMPHONY_OK;
}

symphony_status output_write(const struct output_file *file, struct span bytes)
{
    for (size_t done = 0; done < bytes.length;) {
        ssize_t wrote = write(file->fd, bytes.bytes + done, bytes.length - done);
        if (wrote < 0 && errno != EINTR)
            return output_failure(file);
        done += wrote > 0 ? (size_t)wrote : 0;
    }
    return SYMPHONY_OK;
}

/* Not every folder that takes a file can be opened or synchronised, so this may do nothing. */
static void sync_folder_of(const char *target)
{
    char name[PATH_MAX];
    int folder = path_beside(target, ".", name) == SYMPHONY_OK
                     ? open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                     : -1;

    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

symphony_status output_close(struct output_file *file, symphony_status status)
{
    bool publishes = status == SYMPHONY_OK && file->target[0];

    if (publishes && (fsync(file->fd) != 0 || !draft_publish(&file->draft, file->fd, file->target,
                                                             file->kind == OUTPUT_REPLACING)))
        status = output_failure(file);

    /* First, because NFS and FUSE keep a removed file under another name while it is open. */
    if (file->fd >= 0)
        close(file->fd);
    file->fd = -1;
    draft_end(&file->draft);
    if (publishes)
        sync_folder_of(file->target);
    return status;
}
