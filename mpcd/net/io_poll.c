#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "mpcd/base/require.h"
#include "mpcd/net/io.h"

struct poll_io {
    struct io io;
    struct io_op *completed;
    struct io_op **waiting;
    struct pollfd *watches;
    size_t count, depth;
};

/* Tries the operation without blocking, and returns whether it has completed. */
static bool attempt(struct poll_io *io, struct io_op *op)
{
    op->result = 0;
    if (op->kind == IO_SEND)
        op->result = send(op->fd, op->bytes, op->length, MSG_DONTWAIT | MSG_NOSIGNAL);
    else if (op->kind == IO_RECEIVE)
        op->result = recv(op->fd, op->bytes, op->length, MSG_DONTWAIT);
    if (op->result < 0 && (errno == EAGAIN || errno == EINTR))
        return false;
    if (op->result < 0)
        op->result = -errno;
    op->next = io->completed;
    io->completed = op;
    return true;
}

static void start(struct io *base, struct io_op *op)
{
    struct poll_io *io = (struct poll_io *)base;

    if (op->kind == IO_SEND && attempt(io, op))
        return;
    require(io->count < io->depth);
    io->waiting[io->count] = op;
    io->watches[io->count++] = (struct pollfd){op->fd, op->kind == IO_SEND ? POLLOUT : POLLIN, 0};
}

static struct io_op *wait_for_one(struct io *base, unsigned expected, int64_t deadline)
{
    struct poll_io *io = (struct poll_io *)base;

    (void)expected;
    while (!io->completed) {
        int ready = poll(io->watches, io->count, ms_until(deadline));

        if (ready <= 0 && clock_ms() >= deadline)
            return NULL;
        for (size_t i = io->count; ready > 0 && i-- > 0;) {
            if (io->watches[i].revents && attempt(io, io->waiting[i])) {
                io->count--;
                io->waiting[i] = io->waiting[io->count];
                io->watches[i] = io->watches[io->count];
            }
        }
    }

    struct io_op *op = io->completed;
    io->completed = op->next;
    return op;
}

static void free_io(struct io *base)
{
    struct poll_io *io = (struct poll_io *)base;

    free(io->waiting);
    free(io->watches);
    free(io);
}

struct io *io_with_poll(unsigned depth)
{
    struct poll_io *io = calloc(1, sizeof *io);
    if (!io)
        return NULL;

    io->io = (struct io){"poll", start, wait_for_one, free_io};
    io->waiting = calloc(depth, sizeof(struct io_op *));
    io->watches = calloc(depth, sizeof *io->watches);
    io->depth = depth;
    if (io->waiting && io->watches)
        return &io->io;
    free_io(&io->io);
    return NULL;
}
