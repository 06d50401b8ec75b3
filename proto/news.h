/*
 * How a client hears of a change of members. A host names its members in each welcome, and again
 * before the next reply on a connection if they have changed. That is only its word. A client that
 * wants proof calls in ROLE_STARTS, and is answered with the starts that made the changes.
 */
#ifndef PROTO_NEWS_H
#define PROTO_NEWS_H

#include "proto/message.h"

/* Some eighty changes. It bounds the signatures that a host can have a client check. */
#define MAX_STARTS_BYTES ((size_t)64 << 10)
#define MAX_HISTORY_BYTES (MAX_STARTS_BYTES + sizeof(struct members) + 1)

symphony_status members_send(struct channel *channel, const struct members *members);
bool members_read(struct message message, struct members *members);

struct member_history {
    struct members present;
    struct span starts; /* oldest first, and end to end */
};

/* The answer to a greeting in ROLE_STARTS. Of too many starts it leaves the oldest out. With a
 * failure it carries failure_text() instead. */
symphony_status member_history_send(struct channel *channel, symphony_status status,
                                    const struct member_history *history);
symphony_status member_history_read(struct message message, struct member_history *history);

#endif
