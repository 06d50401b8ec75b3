/*
 * Socket operations that are started and later complete: on io_uring, or on poll() where the kernel
 * lacks or forbids it. An `io` belongs to the thread that made it.
 */
#ifndef MPCD_NET_IO_H
#define MPCD_NET_IO_H

#include <sys/types.h>

#include "proto/base.h"

enum io_kind { IO_SEND, IO_RECEIVE, IO_READABLE };

/* It and its bytes must stay in place while it is pending. shutdown() makes it complete. */
struct io_op {
    enum io_kind kind;
    int fd;
    void *bytes;
    size_t length;
    void *owner;

    bool pending;
    ssize_t result;     /* bytes moved, or -errno */
    struct io_op *next; /* the back end's */
};

struct io {
    const char *name;
    void (*start)(struct io *io, struct io_op *op);
    struct io_op *(*wait)(struct io *io, unsigned expected, int64_t deadline);
    void (*free)(struct io *io);
};

/* Each returns NULL if it cannot be had. `depth` is the most operations that will be pending. */
struct io *io_with_uring(unsigned depth);
struct io *io_with_poll(unsigned depth);

static inline struct io *io_new(unsigned depth)
{
    struct io *io = io_with_uring(depth);

    return io ? io : io_with_poll(depth);
}

static inline void io_start(struct io *io, struct io_op *op)
{
    op->pending = true;
    io->start(io, op);
}

/* The next completed operation, or NULL at the deadline. It may hold off until `expected` have
 * completed, which lets a whole round take one system call. */
static inline struct io_op *io_wait(struct io *io, unsigned expected, int64_t deadline)
{
    struct io_op *op = io->wait(io, expected, deadline);

    if (op)
        op->pending = false;
    return op;
}

#endif
