#include <sched.h>
#include <string.h>

#include "mpcd/base/log.h"
#include "mpcd/binary/one_hot.h"
#include "mpcd/daemon/daemon.h"
#include "mpcd/ledger/settle.h"
#include "mpcd/ops/operations.h"
#include "mpcd/primitive/engines.h"
#include "mpcd/store/caretaker.h"
#include "proto/dial.h"

/* An idle lane says hello this often, so that a follower's wait has a deadline too. */
#define HEARTBEAT_MS 2000

/* The short lane fills its pool up to this width,
 * whenever it has had nothing to do for a moment. */
#define POOL_TARGET ((size_t)32 << 10)
#define IDLE_BEFORE_FILL_MS 3

/* When the three round trips sum to this, a full batch waits about as long as it computes. */
#define RING_US_PER_LANE 1500

/* More than a batch uses. The kernels keep shares there (rule 13). */
#define STACK_BYTES ((size_t)128 << 10)

/* The leader: what the lane is to do when no request is ready. */
static void choose_chore(struct lane *lane, bool wants_fill)
{
    struct daemon *daemon = lane->daemon;
    struct proposal *proposal = &lane->proposal;

    proposal->chore = wants_fill                 ? CHORE_FILL_POOL
                      : lane->kind == LANE_SHORT ? CHORE_MEASURE
                                                 : CHORE_NONE;
    if (lane->kind != LANE_STORE)
        return;
    proposal->chore = CHORE_UPKEEP;
    if (!daemon->upkeep.comparing &&
        upkeep_find_purge(&daemon->upkeep, &daemon->host, proposal->tickets[0])) {
        proposal->chore = CHORE_PURGE;
        lane->requests[proposal->count++] = request_to_purge(proposal->tickets[0]);
    }
}

/*
 * The leader. More batches at once than there are cores only push each other out of the cache,
 * unless they spend their time waiting for slow links. So the later bulk lanes stand by until they
 * do.
 */
static bool stands_by(const struct lane *lane)
{
    const struct daemon *daemon = lane->daemon;
    size_t ring_us = daemon->lanes[LANE_SHORT].links.ring_us;

    return (size_t)(lane - daemon->lanes) >=
           LANE_BULK + daemon->cores * (1 + ring_us / RING_US_PER_LANE);
}

/*
 * The leader. Whoever took a party's old shares has its link keys too, and its part of the masks in
 * the pools. So once a refresh has begun, a lane does nothing more until it has new links, and with
 * them an empty pool. The last hello shows that both peers have ended their batch.
 */
static symphony_status retire_links(struct lane *lane)
{
    queue_give_back(&lane->daemon->queue, &lane->proposal, lane->requests);
    TRY(links_broadcast(&lane->links, MESSAGE_PROPOSAL,
                        (struct span){(const uint8_t[]){CHORE_NONE}, 1}));
    TRY(links_hello(&lane->links));
    return fail(SYMPHONY_E_UNAVAILABLE, "it is given new keys for a refresh");
}

/* The leader: waits for ready requests, or until it is time for a chore or a heartbeat. */
static symphony_status propose(struct lane *lane)
{
    struct queue *queue = &lane->daemon->queue;
    struct proposal *proposal = &lane->proposal;
    bool wants_fill = lane->kind == LANE_SHORT && pool_width(&lane->run) < POOL_TARGET;
    int64_t deadline = lane->kind == LANE_STORE
                           ? lane->next_chore
                           : clock_ms() + (wants_fill ? IDLE_BEFORE_FILL_MS : HEARTBEAT_MS);
    struct buffer body = {0};

    /* However busy the store lane is, its chores take turns with its requests. */
    bool overdue =
        lane->kind == LANE_STORE && proposal->chore == CHORE_NONE && clock_ms() >= deadline;
    proposal->chore = CHORE_NONE;
    for (proposal->count = 0; proposal->count == 0 && !overdue; overdue = clock_ms() >= deadline) {
        bool serves = !stands_by(lane);

        TRY(links_idle(&lane->links, serves ? &queue->ready_bells[lane->kind] : NULL, deadline));
        if (serves)
            queue_propose(queue, lane->kind, proposal, lane->requests);
    }
    if (lane->refreshes != lane->daemon->refreshes)
        return retire_links(lane);
    if (proposal->count == 0)
        choose_chore(lane, wants_fill);

    put_proposal(&body, proposal);
    run_fail(&lane->run, body.failed
                             ? out_of_memory()
                             : links_broadcast(&lane->links, MESSAGE_PROPOSAL, buffer_span(&body)));
    buffer_free(&body);
    return SYMPHONY_OK;
}

static symphony_status follow(struct lane *lane)
{
    struct proposal *proposal = &lane->proposal;
    unsigned side = neighbour(lane->run.party, NEXT) == LEADER ? NEXT : PREVIOUS;
    struct message message = {0};

    TRY(links_receive(&lane->links, side, clock_ms() + HEARTBEAT_MS + PATIENCE_MS, &message));

    if (!proposal_read(message, lane->kind, proposal))
        return fail(SYMPHONY_E_CHEATED, "a check failed: party 0 sent a malformed proposal");
    if (proposal->chore == CHORE_PURGE)
        lane->requests[0] = request_to_purge(proposal->tickets[0]);
    else
        queue_fetch(&lane->daemon->queue, proposal, lane->requests);
    return SYMPHONY_OK;
}

/* For what happens between batches. A batch raises its own alarm, before its replies leave. */
static symphony_status raise_if_cheated(struct lane *lane, symphony_status status)
{
    if (status == SYMPHONY_E_CHEATED)
        alarms_raise(&lane->daemon->host.alarms);
    return status;
}

/* For a proposal that is no batch. */
static symphony_status do_chore(struct lane *lane)
{
    struct daemon *daemon = lane->daemon;

    TRY(run_status(&lane->run));
    if (lane->kind == LANE_BULK)
        run_rest(&lane->run);
    if (lane->proposal.chore != CHORE_UPKEEP)

        return (lane->proposal.chore == CHORE_MEASURE ? links_measure : links_hello)(&lane->links);
    upkeep_run(&daemon->upkeep, &daemon->host, &lane->run);
    lane->next_chore = clock_ms() + (daemon->upkeep.comparing ? 0 : HEARTBEAT_MS);
    return run_status(&lane->run);
}

static symphony_status serve_one(struct lane *lane)
{
    struct daemon *daemon = lane->daemon;
    struct run *run = &lane->run;

    TRY(raise_if_cheated(lane, run->party == LEADER ? propose(lane) : follow(lane)));
    if (lane->proposal.count == 0 && lane->proposal.chore != CHORE_FILL_POOL)
        return raise_if_cheated(lane, do_chore(lane));

    run->rounds = run->bytes_sent = 0;
    symphony_status status =
        batch_run(&OPERATIONS, &daemon->host, run, lane->kind, &lane->proposal, lane->requests);
    daemon->batches++;
    daemon->rounds += run->rounds;
    daemon->bytes_sent += run->bytes_sent;
    queue_answer(&daemon->queue, lane->requests, lane->proposal.count);
    sodium_stackzero(STACK_BYTES);

    return status;
}

/* Serves on one pair of links until something fails. */
static void serve(struct lane *lane)
{
    struct links *links = &lane->links;

    if (raise_if_cheated(lane, links_hello(links)) != SYMPHONY_OK)
        return;
    if (lane->kind == LANE_SHORT)
        run_fail(&lane->run, links_measure(links));
    if (lane->kind == LANE_STORE) {
        settle(&lane->run, &lane->daemon->host.store);
        upkeep_begin(&lane->daemon->upkeep);
        lane->next_chore = 0;
    }
    if (raise_if_cheated(lane, run_status(&lane->run)) == SYMPHONY_OK) {
        links->lacking = SIDES;
        if (lane->kind == LANE_SHORT)
            log_line("the links are up");
        while (serve_one(lane) == SYMPHONY_OK)
            continue;
    }
    if (lane->kind != LANE_BULK || lane->proposal.count > 0)
        log_line("lane %u is down: %s", links->greeting.lane, failure_text());
}

static void *run_lane(void *argument)
{
    struct lane *lane = argument;

    for (unsigned failures = 0;; failures++) {
        lane->refreshes = lane->daemon->refreshes;
        links_connect(&lane->links);

        int64_t connected = clock_ms();
        run_open(&lane->run, lane->daemon->party, lane->daemon->kernel, &lane->links.exchange,
                 ENGINES);
        serve(lane);

        /* Rule 12: nothing of a failed lane is used again. */
        links_drop(&lane->links);
        run_close(&lane->run);
        if (clock_ms() - connected > HEARTBEAT_MS)
            failures = 0;
        sleep_ms(redial_delay_ms(failures));
    }
    return NULL;
}

static void *dial_notices(void *argument)
{
    struct daemon *daemon = argument;
    const struct config *config = &daemon->config;

    for (;;) {
        struct channel *channel = NULL;

        while (sem_wait(&daemon->notices_wanted) != 0)
            continue;
        for (unsigned failures = 0; !channel; failures++) {
            sleep_ms(redial_delay_ms(failures));
            dial(&config->cluster.members[daemon->trio.hosts[LEADER]], &config->identity,
                 (struct greeting){.role = ROLE_NOTICES}, clock_ms() + PATIENCE_MS, &channel);
        }
        handoff_put(&daemon->notices, channel);
    }
    return NULL;
}

symphony_status daemon_start_threads(struct daemon *daemon)
{
    static const char *const names[] = {
        [LANE_SHORT] = "mpcd-short", [LANE_STORE] = "mpcd-store", [LANE_BULK] = "mpcd-bulk"};

    cpu_set_t cores;

    daemon->cores =
        sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : CPU_SETSIZE;
    daemon->cores = max_size(daemon->cores, 2);
    pthread_mutex_init(&daemon->upkeep.names_lock, NULL);
    TRY(start_thread(run_caretaker, &daemon->host.store, "mpcd-caretaker"));
    daemon->lane_count = LANE_BULK + daemon->config.bulk_lanes;
    for (unsigned number = 0; number < daemon->lane_count; number++) {
        struct lane *lane = &daemon->lanes[number];
        struct greeting greeting = {ROLE_LANE, (uint8_t)number, (uint8_t)daemon->lane_count};

        lane->daemon = daemon;
        lane->kind = (enum lane_kind)min_size(number, LANE_BULK);
        TRY(links_init(&lane->links, &daemon->config, daemon->trio, greeting));
        TRY(start_thread(run_lane, lane, names[lane->kind]));
    }

    TRY(bell_init(&daemon->notices.bell));
    sem_init(&daemon->notices_wanted, 0, 1);
    if (daemon->party == LEADER)
        return SYMPHONY_OK;
    return start_thread(dial_notices, daemon, "mpcd-notices");
}
