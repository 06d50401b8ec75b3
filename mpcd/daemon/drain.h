/*
 * Getting a host ready to stop, so that no client notices. A host that drains turns new requests
 * away, which clients then take to other trios. It serves those that it has accepted, and streams
 * that cannot move. It goes on voting, but hands the keeper's office on.
 *
 * Nothing of this is stored, so a restart ends a drain.
 */
#ifndef MPCD_DAEMON_DRAIN_H
#define MPCD_DAEMON_DRAIN_H

#include "mpcd/daemon/daemon.h"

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

#endif
