/* Writing the files of a set-up, so that a crash leaves the old contents or the new. */
#ifndef COMMAND_SETUP_FILES_H
#define COMMAND_SETUP_FILES_H

#include <sys/types.h>

#include "proto/cluster.h"
#include "proto/text.h"

/* Makes the folders that `file` is in, as far as it can. */
void make_folders_for(const char *file, mode_t mode);

/* Never replaces a file. */
symphony_status create_file(const char *path, mode_t mode, struct span contents);
symphony_status create_text_file(const char *path, mode_t mode, const char *format, ...)
    PRINTF_LIKE(3);

/* Gives a regular file new contents, and keeps its owner and mode as far as this user can. */
symphony_status replace_file(const char *path, struct span contents);

/* Writes a new secret, and gives the public key that goes with it if `public_key` is not NULL. */
symphony_status create_secret_file(const char *path, uint8_t *public_key);

/*
 * Changes one section of an INI file, and leaves all else as it is, comments too. `text` follows
 * the section's last setting, or with `replaces` stands in place of the section. If there is no
 * such section, it ends the file. Nothing is changed unless `check` accepts the outcome.
 */
struct ini_change {
    const char *section, *label;
    const char *text;
    bool replaces;
    symphony_status (*check)(const char *path);
};
symphony_status change_ini_file(const char *path, struct ini_change change);

#endif
