/* Waiting for a session's replies, and finding out which host is to blame if they do not come. */
#ifndef CLIENT_HEARING_H
#define CLIENT_HEARING_H

#include "client/session.h"

/* Those to the oldest request, by party. */
static inline struct buffer *next_replies(struct session *session)
{
    return session->replies[session->collected % WINDOW];
}

/* Sends what is queued, until all three next_replies() have come. A failure breaks the session, and
 * names any daemon that is lost or silent. */
symphony_status await_replies(struct session *session);

/* Puts the party's name before failure_text(). */
symphony_status quote(const struct session *session, unsigned party, symphony_status status);

#endif
