/* A channel whose bytes an `io` moves. */
#ifndef MPCD_NET_STREAM_H
#define MPCD_NET_STREAM_H

#include "mpcd/net/io.h"
#include "proto/channel.h"

struct stream {
    struct channel *channel;
    struct io_op send, receive;
    struct buffer sending; /* taken from the channel, which may meanwhile encrypt more */
};

/* Each starts its operation unless that is pending, or there is nothing to send. */
void stream_send(struct stream *stream, struct io *io, void *owner);
symphony_status stream_receive(struct stream *stream, struct io *io, void *owner);

/* Takes in a completed operation of this stream. */
symphony_status stream_complete(struct stream *stream, const struct io_op *op);

static inline unsigned stream_pending(const struct stream *stream)
{
    return (unsigned)stream->send.pending + (unsigned)stream->receive.pending;
}

static inline size_t stream_backlog(const struct stream *stream)
{
    return stream->sending.length + stream->channel->outgoing.length;
}

/* The memory that it keeps for messages, and a way to give back what is not in use. */
size_t stream_memory(const struct stream *stream);
void stream_trim(struct stream *stream);

/* Makes the pending operations complete. Only once they have may the stream be freed. */
void stream_shut_down(struct stream *stream);
void stream_free(struct stream *stream);

#endif
