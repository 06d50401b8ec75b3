/* Opening a channel to a daemon, and moving a channel's bytes with plain socket calls. */
#ifndef PROTO_DIAL_H
#define PROTO_DIAL_H

#include <poll.h>

#include "proto/channel.h"
#include "proto/cluster.h"
#include "proto/message.h"
#include "proto/resolve.h"

/* Finds `member` at one of its name's addresses, authenticates it, greets it and waits for its
 * welcome. The error names it. */
symphony_status dial(const struct member *member, const struct identity *local,
                     struct greeting greeting, int64_t deadline, struct channel **channel);

/* The same, and a client gets the `welcome`. After a failure `cause` says why. */
symphony_status dial_with_cause(const struct member *member, const struct identity *local,
                                struct greeting greeting, int64_t deadline,
                                struct channel **channel, struct welcome *welcome,
                                enum link_cause *cause);

/* The first half of that, in steps that do not wait, so that several can go on side by side. */
struct dialling {
    struct channel *channel; /* the caller's to free, also after a failure; may be NULL */
    int64_t step_by;         /* when to take a step, even if the socket has nothing to say */
    enum link_cause cause;   /* of a failure */

    /* The rest is private. */
    const struct member *member;
    const struct identity *local;
    int64_t deadline;
    struct endpoints endpoints;
    size_t at;
    enum noise_suite suite;
    bool connected;
    int furthest;
    symphony_status failure;
    char text[FAILURE_TEXT_BYTES];
};

/* Each succeeds as long as there is hope. Only the start may wait, to look the name up. */
symphony_status dialling_start(struct dialling *dialling, const struct member *member,
                               const struct identity *local, int64_t lookup_deadline,
                               int64_t deadline);
symphony_status dialling_step(struct dialling *dialling);

/* What to wait for before the next step. */
struct pollfd dialling_watch(const struct dialling *dialling);

/* Whether the member has proved itself, and can be greeted. */
static inline bool dialling_done(const struct dialling *dialling)
{
    return dialling->channel->established;
}

/* Waits for the answer to a greeting. `welcome` is NULL for all but clients. */
symphony_status welcome_await(struct channel *channel, int64_t deadline, struct welcome *welcome);

/* Puts the member's name before failure_text(). */
symphony_status dial_failure(const struct member *member, symphony_status status);

/* Sets what every link needs: no delay for small messages, and probes for a vanished peer. */
void socket_tune(int fd);

/* Write what the socket takes and read what it has. Neither blocks or raises a signal. */
symphony_status channel_write(struct channel *channel);
symphony_status channel_read(struct channel *channel);

/* Sends all that is outgoing and waits for one message. */
symphony_status channel_await(struct channel *channel, int64_t deadline, struct message *message);

/* True if the other end has closed the connection. */
bool channel_hung_up(const struct channel *channel);

#endif
