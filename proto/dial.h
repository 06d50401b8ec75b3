/* Opening a channel to a daemon, and moving a channel's bytes with plain socket calls. */
#ifndef PROTO_DIAL_H
#define PROTO_DIAL_H

#include "proto/channel.h"
#include "proto/cluster.h"
#include "proto/message.h"

/* Finds `member` at one of its name's addresses, authenticates it, greets it and waits for its
 * welcome. The error names it. */
symphony_status dial(const struct member *member, const struct identity *local,
                     struct greeting greeting, int64_t deadline, struct channel **channel);

/* The same, and a client gets the `welcome`. After a failure `cause` says why. */
symphony_status dial_with_cause(const struct member *member, const struct identity *local,
                                struct greeting greeting, int64_t deadline,
                                struct channel **channel, struct welcome *welcome,
                                enum link_cause *cause);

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
