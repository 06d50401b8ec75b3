#include "command/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sodium.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void sweep(const char *name, int lifeline)
{
    char nothing;

    dup2(lifeline, STDIN_FILENO);
    closefrom(STDIN_FILENO + 1);
    if (read(STDIN_FILENO, &nothing, 1) == 0)
        unlink(name);
    _exit(0);
}

/* It blocks all signals and has a process group of its own, to outlive what ends its parent.
 * A file is worth writing even if no process can be started. */
static void start_sweeper(struct draft *draft)
{
    sigset_t all, before;
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);

    pid_t child = fork();
    if (child == 0)
        sweep(draft->name, ends[0]);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    close(ends[0]);
    if (child < 0) {
        close(ends[1]);
        return;
    }
    setpgid(child, child);
    draft->sweeper = child;
    draft->lifeline = ends[1];
}

static bool beside(const char *target, const char *name, char path[PATH_MAX])
{
    if (path_beside(target, name, path) == SYMPHONY_OK)
        return true;
    path[0] = '\0';
    errno = ENAMETOOLONG;
    return false;
}

/* The name is random, so that it can be watched before it exists, and is never another's. */
static bool choose_name(struct draft *draft, const char *target)
{
    char name[sizeof ".symphony-0123456789abcdef"];
    uint64_t random = 0;

    randombytes_buf(&random, sizeof random);
    snprintf(name, sizeof name, ".symphony-%016" PRIx64, random);
    if (!beside(target, name, draft->name))
        return false;
    start_sweeper(draft);
    return true;
}

/* The only path to a file without a name that linkat() takes from a user with no privilege. */
struct handle {
    char path[sizeof "/proc/self/fd/-2147483648"];
};

static struct handle handle_of(int fd)
{
    struct handle handle;

    snprintf(handle.path, sizeof handle.path, "/proc/self/fd/%d", fd);
    return handle;
}

static bool link_descriptor(int fd, const char *name)
{
    return linkat(AT_FDCWD, handle_of(fd).path, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

int draft_open(struct draft *draft, const char *target)
{
    char folder[PATH_MAX];

    *draft = (struct draft){0};
    if (!beside(target, ".", folder))
        return -1;

    int fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (fd >= 0 && access(handle_of(fd).path, F_OK) == 0)
        return fd;
    if (fd >= 0)
        close(fd);
    if (!choose_name(draft, target))
        return -1;
    return open(draft->name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

bool draft_name(struct draft *draft, int fd, const char *target)
{
    return draft->name[0] || (choose_name(draft, target) && link_descriptor(fd, draft->name));
}

/* For a file system without hard links: an empty file claims the name, and is then replaced. */
static bool claim_and_rename(const char *name, const char *target)
{
    int claim = open(target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (claim < 0)
        return false;
    close(claim);
    if (rename(name, target) == 0)
        return true;

    int error = errno;
    unlink(target);
    errno = error;
    return false;
}

/* A link never replaces a file, and unlike RENAME_NOREPLACE it works on NFS. */
bool draft_publish(struct draft *draft, int fd, const char *target, bool replaces)
{
    if (!draft->name[0] && link_descriptor(fd, target))
        return true;
    if (replaces)
        return draft_name(draft, fd, target) && rename(draft->name, target) == 0;
    return draft->name[0] &&
           (link(draft->name, target) == 0 || claim_and_rename(draft->name, target));
}

void draft_end(struct draft *draft)
{
    if (draft->name[0])
        unlink(draft->name);
    if (draft->sweeper) {
        close(draft->lifeline);
        waitpid(draft->sweeper, NULL, 0);
    }
    *draft = (struct draft){0};
}
