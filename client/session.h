/* A connection to each of the three daemons, which one call at a time uses. */
#ifndef CLIENT_SESSION_H
#define CLIENT_SESSION_H

#include <sys/stat.h>

#include "client/client.h"
#include "proto/channel.h"
#include "proto/request.h"

/* A session keeps up to this many requests in flight, as long as they do not only wait in line. */
#define WINDOW MAX_IN_FLIGHT

struct session {
    symphony_client *client;
    struct trio trio;
    struct channel *channels[PARTIES];
    struct stat
        sockets[PARTIES]; /* to tell ours from what a child has since opened as that number */
    pid_t *owner;         /* in a page that a fork leaves zero */

    uint64_t id, sent, collected;
    size_t window; /* it starts at one, so that many calls at once do not swamp the daemons */
    struct buffer replies[WINDOW][PARTIES]; /* by serial; empty until it has come */
    bool broken;
};

/* An idle session of this process that is still connected, or a new one. */
symphony_status session_take(symphony_client *client, struct session **session);

/* Keeps it for the next call, unless it is broken or still owed replies. Takes NULL. */
void session_give_back(struct session *session);

void session_free(struct session *session);

/* One channel, in no session. */
symphony_status dial_host(const symphony_client *client, unsigned host, int64_t deadline,
                          struct channel **channel);
symphony_status dial_host_with_cause(const symphony_client *client, unsigned host, int64_t deadline,
                                     struct channel **channel, enum link_cause *cause);

#endif
