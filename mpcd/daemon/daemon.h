/* The running daemon: the host, its queue, and the threads around them. */
#ifndef MPCD_DAEMON_DAEMON_H
#define MPCD_DAEMON_DAEMON_H

#include <semaphore.h>

#include "mpcd/access/policy_summary.h"
#include "mpcd/base/thread.h"
#include "mpcd/batch/queue.h"
#include "mpcd/ledger/upkeep.h"
#include "mpcd/net/links.h"

/* Lane n is of kind n, and all from LANE_BULK on are bulk lanes. */
#define MAX_LANES (LANE_BULK + MAX_BULK_LANES)

/* A thread with links, PRG keys and a pool of its own (rule 10), which runs batch after batch. */
struct lane {
    struct run run;
    struct daemon *daemon;
    enum lane_kind kind;
    struct links links;
    struct proposal proposal;
    int64_t next_chore; /* at the leader */
    uint64_t refreshes; /* the daemon's count, before the lane's links were made */
    struct request *requests[MAX_BATCH_REQUESTS];
};

struct daemon {
    struct config config;
    struct host host;
    struct trio trio;
    unsigned party; /* this host's seat in it */
    struct queue queue;
    struct upkeep upkeep;
    struct summary_board summaries;
    const struct kernel *kernel;
    const char *io_name;
    struct lane lanes[MAX_LANES];
    unsigned lane_count;
    size_t cores;
    _Atomic uint64_t batches, rounds, bytes_sent, connections;
    _Atomic uint64_t refreshes;   /* that clients have begun */
    _Atomic int64_t server_alive; /* when the server last came round its loop */

    /* At the followers: the link on which the server tells the leader what has arrived. A thread
     * dials it whenever `notices_wanted` is posted. */
    struct handoff notices;
    sem_t notices_wanted;
};

/* Starts the lanes, and the thread that dials the link for notices. They run until the exit. */
symphony_status daemon_start_threads(struct daemon *daemon);

/* Starts the thread that accepts and serves connections. */
symphony_status server_start(struct daemon *daemon, int listener);

/* How the daemon is, but for the grants. For any thread. */
void daemon_health(struct daemon *daemon, struct health *health);

/* Every wait of every thread has a deadline, so one that has not come round for long is stuck. */
bool daemon_is_stuck(struct daemon *daemon);

#endif
