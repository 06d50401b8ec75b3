/* What the launcher must know of an swtpm command line, and what it refuses there. */
#ifndef VTPM_LAUNCHER_COMMAND_LINE_H
#define VTPM_LAUNCHER_COMMAND_LINE_H

#include <limits.h>

#include "proto/base.h"

struct command_line {
    bool only_asks; /* for help, capabilities or a list of states: no TPM is run */
    bool has_migration_key;
    bool has_data_socket;   /* if not, commands come only on one that QEMU hands over */
    bool has_relative_path; /* among those that are used after the start */
    char folder[PATH_MAX];  /* of the state, absolute. Not set if it only asks. */
};

/* `argv` begins with the word "socket". It is read as swtpm reads it, and is not changed. */
symphony_status command_line_read(struct command_line *line, int argc, char *const *argv);

#endif
