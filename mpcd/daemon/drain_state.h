/* What the server and a drain (drain.h) know of each other. */
#ifndef MPCD_DAEMON_DRAIN_STATE_H
#define MPCD_DAEMON_DRAIN_STATE_H

#include <stdatomic.h>

#include "mpcd/daemon/open_streams.h"

enum drain_kind {
    DRAIN_IF_SPARE, /* only if the cluster can do without this host */
    DRAIN_FORCED,
    DRAIN_TO_STOP, /* forced, and for good */
};

/* When zeroed, the host does not drain. */
struct drain {
    atomic_bool asking;   /* its peers, whether it can be spared */
    atomic_bool draining; /* it turns new requests away */
    atomic_size_t owed;   /* connections that have yet to be sent a result */
    struct open_streams streams;

    pthread_mutex_t lock; /* over the rest, and held while it asks */
    enum drain_kind kind;
    int64_t deadline, keeper_deadline;
};

/* Fails for a request that is turned away. `owed` is its connection's part of the count. */
symphony_status drain_admit(struct drain *drain, const struct request *request, bool *owed);

/* The connection has been sent all its results, or is closed. */
void drain_settle(struct drain *drain, bool *owed);

#endif
