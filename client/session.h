/* A connection to each host of a trio, which one call at a time uses. */
#ifndef CLIENT_SESSION_H
#define CLIENT_SESSION_H

#include "client/connection.h"
#include "client/retry.h"
#include "proto/request.h"

/* A session keeps up to this many requests in flight, as long as they do not only wait in line. A
 * daemon then still reads a probe. */
#define WINDOW (MAX_IN_FLIGHT - 1)

struct session {
    symphony_client *client;
    struct panel *panel; /* whose keys its hosts have welcomed */
    struct retry *retry; /* of the call that is using it */
    struct trio trio;
    struct channel *channels[PARTIES];
    struct stat sockets[PARTIES]; /* for channel_abandon() */
    pid_t *owner;                 /* in a page that a fork leaves zero */
    int64_t idle_since;

    uint64_t id, sent, collected;
    size_t window; /* it starts at one, so that many calls at once do not swamp the daemons */
    struct buffer replies[WINDOW][PARTIES]; /* by serial; empty until it has come */
    bool broken;
};

/* Begins an attempt, with an idle session of this process on the best trio, or a new one. */
symphony_status session_take(struct retry *retry, struct session **session);

/* Keeps it for the next call, unless it is broken or still owed replies. Takes NULL. */
void session_give_back(struct session *session);

void session_free(struct session *session);

static inline const char *party_name(const struct session *session, unsigned party)
{
    return cluster_of(session->panel)->members[session->trio.hosts[party]].name;
}

#endif
