/* One line of the audit log, as docs/formats.md describes it. It never has data, only its size. */
#ifndef MPCD_SERVICE_AUDIT_LINE_H
#define MPCD_SERVICE_AUDIT_LINE_H

#include "proto/identity.h"
#include "proto/wire.h"

#define MAX_AUDIT_LINE_BYTES 2048
#define AUDIT_TIME_BYTES sizeof "2000-01-01T00:00:00.000Z"

/* A NULL member is left out of the line. */
struct audit_record {
    const char *client; /* its name in this party's policy */
    symphony_status status;

    /* From here on, all three parties say the same of a request that they served. */
    const uint8_t *request, *id; /* ID_BYTES each; the second is the key's */
    const uint8_t *public_key;
    const char *operation, *mechanism, *token, *key, *other_key;
    uint64_t count, bytes;
    uint64_t wrong; /* how many of its tags, paddings or PINs were */
};

/* Where a log stands after a line. */
struct audit_head {
    uint64_t number;
    uint8_t chain[DIGEST_BYTES];
};

/* Appends the line that follows `head`, and moves `head` on. */
void put_audit_line(struct buffer *out, struct audit_head *head, unsigned party, const char *time,
                    const struct audit_record *record);

struct audit_line {
    struct audit_head head;
    unsigned party;
    char time[AUDIT_TIME_BYTES];
    bool served;                /* it is of a request, and that was not refused */
    struct span common, hashed; /* what the parties have in common; what the chain covers */
};

/* `text` has no newline. */
bool audit_line_read(struct span text, struct audit_line *line);
bool audit_line_follows(const struct audit_line *line, const struct audit_head *before);

#endif
