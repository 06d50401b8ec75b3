/*
 * Getting a host ready to stop, so that no client notices. A host that drains turns new requests
 * away, which clients then take to other trios. It serves those that it has accepted, and streams
 * that cannot move. It goes on voting, but hands the keeper's office on.
 *
 * Nothing of this is stored, so a restart ends a drain.
 */
#ifndef MPCD_DAEMON_DRAIN_H
#define MPCD_DAEMON_DRAIN_H

#include <stdatomic.h>

#include "mpcd/daemon/open_streams.h"

struct daemon;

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

/* Does not wait for the work to end. A host that drains already gets more time, unless it is to
 * stop. A failure changes nothing. */
symphony_status drain_begin(struct daemon *daemon, enum drain_kind kind);

/* The keeper's office does not come back. */
symphony_status drain_resume(struct daemon *daemon);

struct drain_progress {
    enum drain_kind kind;
    size_t owed, streams;
    bool keeps; /* it has not handed the keeper's office on, and the cluster has a spare host */
    bool over;  /* there is nothing more that is worth waiting for */
};
struct drain_progress drain_progress(struct daemon *daemon);

/* ---- For the server ---- */

/* Fails for a request that is turned away. `owed` is its connection's part of the count. */
symphony_status drain_admit(struct drain *drain, const struct request *request, bool *owed);

/* The connection has been sent all its results, or is closed. */
void drain_settle(struct drain *drain, bool *owed);

#endif
