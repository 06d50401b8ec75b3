/*
 * The one way to write a file: it gets its name only when it is whole and on the disk, and a
 * program that fails or is killed leaves nothing of it.
 *
 *     struct output_file file;
 *     symphony_status status = output_open(&file, path, OUTPUT_NEW);
 *     if (status == SYMPHONY_OK)
 *         status = output_write(&file, contents);
 *     return output_close(&file, status);
 */
#ifndef COMMAND_OUTPUT_FILE_H
#define COMMAND_OUTPUT_FILE_H

#include "command/draft.h"

enum output_kind {
    /* Fails if the name is taken, at the opening or at the closing. */
    OUTPUT_NEW,
    /* Replaces a regular file, whose owner and mode it takes. A device, a pipe or a descriptor such
     * as /dev/stdout cannot be replaced, and is written to as it is. */
    OUTPUT_REPLACING,
};

struct output_file {
    int fd;           /* may be written to directly; for a draft, it also reads and seeks */
    const char *path; /* the caller's, for messages */
    enum output_kind kind;
    char target[PATH_MAX]; /* what the draft becomes; "" if `fd` is no draft */
    struct draft draft;
};

/* Follows symbolic links, dangling ones too. A new file is for its owner alone. */
symphony_status output_open(struct output_file *file, const char *path, enum output_kind kind);

symphony_status output_write(const struct output_file *file, struct span bytes);

/* Publishes the file if `status` is success, and discards it if not. Returns the outcome.
 * It may also follow an output_open() that failed. */
symphony_status output_close(struct output_file *file, symphony_status status);

/* Describes errno as a failure to write this file. */
symphony_status output_failure(const struct output_file *file);

#endif
