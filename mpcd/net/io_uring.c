#include <liburing.h>
#include <poll.h>
#include <stdlib.h>

#include "mpcd/base/require.h"
#include "mpcd/net/io.h"

#define MOST_SUBMISSIONS 256

struct uring_io {
    struct io io;
    struct io_uring ring;
};

static void start(struct io *io, struct io_op *op)
{
    struct io_uring *ring = &((struct uring_io *)io)->ring;

    if (io_uring_sq_space_left(ring) == 0)
        io_uring_submit(ring);

    struct io_uring_sqe *entry = io_uring_get_sqe(ring);
    require(entry != NULL);
    if (op->kind == IO_SEND)
        io_uring_prep_send(entry, op->fd, op->bytes, op->length, MSG_NOSIGNAL | MSG_WAITALL);
    else if (op->kind == IO_RECEIVE)
        io_uring_prep_recv(entry, op->fd, op->bytes, op->length, 0);
    else
        io_uring_prep_poll_add(entry, op->fd, POLLIN);
    io_uring_sqe_set_data(entry, op);
}

static struct io_op *wait_for_one(struct io *io, unsigned expected, int64_t deadline)
{
    struct io_uring *ring = &((struct uring_io *)io)->ring;
    struct io_uring_cqe *completion = NULL;

    /* The kernel is asked at least once, so that a process that was stopped for long does not take
     * what came in meanwhile for silence. */
    for (bool late = false; io_uring_peek_cqe(ring, &completion) != 0;) {
        int left = ms_until(deadline);
        struct __kernel_timespec timeout = {left / 1000, left % 1000 * 1000000L};

        if (late)
            return NULL;
        late = left == 0;
        io_uring_submit_and_wait_timeout(ring, &completion, expected, &timeout, NULL);
    }

    struct io_op *op = io_uring_cqe_get_data(completion);
    op->result = completion->res;
    io_uring_cqe_seen(ring, completion);
    return op;
}

static void free_io(struct io *io)
{
    io_uring_queue_exit(&((struct uring_io *)io)->ring);
    free(io);
}

static bool open_ring(struct io_uring *ring, unsigned depth, unsigned flags)
{
    struct io_uring_params params = {.flags = flags | IORING_SETUP_CQSIZE, .cq_entries = depth};

    if (io_uring_queue_init_params((unsigned)min_size(depth, MOST_SUBMISSIONS), ring, &params) != 0)
        return false;
    if (params.features & IORING_FEAT_EXT_ARG)
        return true;
    io_uring_queue_exit(ring);
    return false;
}

struct io *io_with_uring(unsigned depth)
{
    struct uring_io *uring = calloc(1, sizeof *uring);

    /* From Linux 6.1, completions can wait for this thread, instead of interrupting it. */
    if (uring &&
        (open_ring(&uring->ring, depth, IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN) ||
         open_ring(&uring->ring, depth, 0))) {
        uring->io = (struct io){"io_uring", start, wait_for_one, free_io};
        return &uring->io;
    }
    free(uring);
    return NULL;
}
