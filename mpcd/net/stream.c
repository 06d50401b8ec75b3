#include "mpcd/net/stream.h"

#include <string.h>
#include <sys/socket.h>

void stream_send(struct stream *stream, struct io *io, void *owner)
{
    struct channel *channel = stream->channel;

    if (stream->send.pending || stream_backlog(stream) == 0)
        return;
    if (stream->sending.length == 0) {
        struct buffer empty = stream->sending;
        stream->sending = channel->outgoing;
        channel->outgoing = empty;
        channel->outgoing.public = true;
    }
    stream->send =
        (struct io_op){IO_SEND, channel->fd, stream->sending.bytes, stream->sending.length, owner};
    io_start(io, &stream->send);
}

symphony_status stream_receive(struct stream *stream, struct io *io, void *owner)
{
    if (stream->receive.pending)
        return SYMPHONY_OK;

    size_t length = 0;
    uint8_t *room = channel_room(stream->channel, &length);
    if (!room)
        return out_of_memory();
    stream->receive = (struct io_op){IO_RECEIVE, stream->channel->fd, room, length, owner};
    io_start(io, &stream->receive);
    return SYMPHONY_OK;
}

symphony_status stream_complete(struct stream *stream, const struct io_op *op)
{
    if (op->result < 0)
        return fail(SYMPHONY_E_UNAVAILABLE, "%s", strerror((int)-op->result));
    if (op->result == 0)
        return fail(SYMPHONY_E_UNAVAILABLE, "it closed the connection");
    if (op == &stream->send)
        buffer_drop(&stream->sending, (size_t)op->result);
    else
        stream->channel->incoming.length += (size_t)op->result;
    return SYMPHONY_OK;
}

size_t stream_memory(const struct stream *stream)
{
    return stream->sending.capacity + channel_memory(stream->channel);
}

void stream_trim(struct stream *stream)
{
    if (stream->sending.length == 0)
        buffer_free(&stream->sending);
    channel_trim(stream->channel);
}

void stream_shut_down(struct stream *stream)
{
    if (stream->channel)
        shutdown(stream->channel->fd, SHUT_RDWR);
}

void stream_free(struct stream *stream)
{
    channel_free(stream->channel);
    buffer_free(&stream->sending);
    *stream = (struct stream){0};
}
