/* Waiting for a session's replies, and finding out which host is to blame if they do not come. */
#ifndef CLIENT_HEARING_H
#define CLIENT_HEARING_H

#include "client/session.h"

/* A daemon that is alive answers a probe within this time. */
#define SILENCE_MS 1000

/* Half of the timeout is left for other hosts, whatever `probe_ms` is. */
static inline int probe_after_ms(const symphony_client *client)
{
    return (int)min_size((size_t)client->probe_ms, (size_t)client->timeout_ms / 2);
}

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
