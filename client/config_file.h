/*
 * Changing client.conf from inside another's program. So nothing here forks, waits for long, or
 * changes a file in more than its text.
 */
#ifndef CLIENT_CONFIG_FILE_H
#define CLIENT_CONFIG_FILE_H

#include <sys/stat.h>

#include "proto/wire.h"

struct config_file {
    const char *path;
    int fd;
    struct stat about;
};

/* Opens the file if it is this process's to change, and keeps other writers out until it is closed.
 * One that nobody has leave to write is not, even for root. */
symphony_status config_file_open(struct config_file *file, const char *path);

/* Replaces it at one stroke, by a file with the same owner, mode and ACL. `path` must be no link.
 */
symphony_status config_file_replace(const struct config_file *file, struct span text);

/* May also follow a failure to open. */
void config_file_close(struct config_file *file);

#endif
