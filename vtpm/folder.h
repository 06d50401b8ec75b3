/* The state folder: swtpm's files, and the mark beside them. */
#ifndef VTPM_FOLDER_H
#define VTPM_FOLDER_H

#include "vtpm/mark.h"

/* `found` is false for a folder with no TPM yet. One with a state and no mark is refused. */
symphony_status folder_read_mark(const char *folder, struct mark *mark, bool *found);

/* Durably, and whole or not at all. */
symphony_status folder_write_mark(const char *folder, struct span mark);

/* Refuses a client.conf whose identity would go with every copy of the folder, a real path. */
symphony_status folder_check_credential(const char *folder, const char *config);

#endif
