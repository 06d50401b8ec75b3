/*
 * The state folder: swtpm's files, and the mark beside them.
 *
 * A state without a mark is stock swtpm's, and a mark without a state is a TPM that was lost. So a
 * first start, which may be killed at any point, writes a *draft* of the mark, then the state, and
 * only then the mark.
 */
#ifndef VTPM_FOLDER_H
#define VTPM_FOLDER_H

#include "vtpm/mark.h"

#define MARK_FILE "symphony.mark"
#define SWTPM_STATE_FILE "tpm2-00.permall"

bool folder_has_mark(const char *folder);
bool folder_has_state(const char *folder);

/* `found` is false for a folder with no TPM yet. A state with no mark and no draft is refused. */
symphony_status folder_read_mark(const char *folder, struct mark *mark, bool *found);

/* Each is written durably, and whole or not at all. The mark takes the place of its draft. */
symphony_status folder_write_draft(const char *folder, struct span mark);
symphony_status folder_write_mark(const char *folder, struct span mark);

/* Refuses a client.conf whose identity would go with every copy of the folder, a real path. */
symphony_status folder_check_credential(const char *folder, const char *config);

#endif
