/*
 * What an operator has done with mpcctl, on its way into the audit log. Only the daemon writes that
 * log, and it may be stopped. So each note waits in a file of its own beside the log.
 */
#ifndef MPCD_ACCESS_AUDIT_NOTE_H
#define MPCD_ACCESS_AUDIT_NOTE_H

#include <limits.h>

#include "mpcd/access/audit.h"

/* All but `operation` may be NULL. */
struct audit_note {
    const char *operation;
    const char *client;        /* its name */
    const uint8_t *public_key; /* of a client or a host */
    const char *detail;        /* any text; the log has its first MAX_AUDIT_DETAIL bytes */
};

/* The contents of a note's file, dated now, and a new name for it. */
void put_audit_note(struct buffer *out, const struct audit_note *note);
symphony_status audit_note_path(const char *log, char path[PATH_MAX]);

/* Writes a line for each note that waits beside `log`, oldest first. A note is removed only when
 * its line is on the disk, so a crash may repeat one but loses none. Safe for all threads. */
symphony_status audit_take_notes(struct audit *audit, const char *log);

#endif
