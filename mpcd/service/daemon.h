/* The running daemon: the party, its queue, and the threads around them. */
#ifndef MPCD_SERVICE_DAEMON_H
#define MPCD_SERVICE_DAEMON_H

#include <semaphore.h>

#include "mpcd/service/links.h"
#include "mpcd/service/queue.h"

/* Lane n is of kind n, and all from LANE_BULK on are bulk lanes. */
#define MAX_LANES (LANE_BULK + MAX_BULK_LANES)

/* A thread with links, PRG keys and a pool of its own (rule 10), which runs batch after batch. */
struct lane {
    struct abb abb;
    struct daemon *daemon;
    enum lane_kind kind;
    struct links links;
    struct proposal proposal;
    struct request *requests[MAX_BATCH_REQUESTS];
};

struct daemon {
    struct config config;
    struct party party;
    struct queue queue;
    const struct kernel *kernel;
    struct lane lanes[MAX_LANES];
    unsigned lane_count;
    _Atomic uint64_t batches, rounds, bytes_sent;

    /* At parties 1 and 2: the link on which the server tells party 0 what has arrived. A thread
     * dials it whenever `notices_wanted` is posted. */
    struct handoff notices;
    sem_t notices_wanted;
};

/* Starts the lanes, and the thread that dials the link for notices. They run until the exit. */
symphony_status daemon_start_threads(struct daemon *daemon);

/* Accepts and serves connections on this thread until SIGINT or SIGTERM, which must be blocked. */
symphony_status server_run(struct daemon *daemon, int listener);

#endif
