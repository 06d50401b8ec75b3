/*
 * A file that is not yet under its final name.
 *
 * Where the file system has O_TMPFILE it has no name at all, so nothing can leave it behind.
 * Elsewhere (NFS, FUSE, FAT), and for the moment that it takes to replace another file, it has a
 * hidden one. A child process, the sweeper, then removes that name when this process ends in
 * whatever way. Only a crash of the host, or SIGKILL to both, defeats that.
 *
 * These functions fail as system calls do, with errno set.
 */
#ifndef COMMAND_DRAFT_H
#define COMMAND_DRAFT_H

#include <sys/types.h>

#include "proto/text.h"

struct draft {
    char name[PATH_MAX]; /* "" while it has none */
    pid_t sweeper;       /* 0 if there is none */
    int lifeline;        /* a pipe, whose closing wakes the sweeper */
};

/* Makes an empty file of mode 0600 in the folder of `target`, and returns its descriptor. */
int draft_open(struct draft *draft, const char *target);

/* Sees to it that the draft has a name, by which it can be opened. */
bool draft_name(struct draft *draft, int fd, const char *target);

/* Makes it `target`, at one stroke. Without `replaces`, a name that is taken gives EEXIST. */
bool draft_publish(struct draft *draft, int fd, const char *target, bool replaces);

/* Removes the hidden name, if it is still there. Takes a zeroed draft. */
void draft_end(struct draft *draft);

#endif
