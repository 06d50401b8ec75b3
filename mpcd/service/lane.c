#include <string.h>

#include "mpcd/service/daemon.h"
#include "mpcd/service/log.h"
#include "mpcd/service/settle.h"
#include "proto/dial.h"

/* An idle lane says hello this often, so that a follower's wait has a deadline too. */
#define HEARTBEAT_MS 2000

/* The short lane fills its pool up to this width, whenever it has had nothing to do for a moment.
 */
#define POOL_TARGET ((size_t)32 << 10)
#define IDLE_BEFORE_FILL_MS 3

/* Party 0: waits for ready requests, for the time to fill the pool, or for the next heartbeat. */
static symphony_status propose(struct lane *lane)
{
    struct queue *queue = &lane->daemon->queue;
    struct proposal *proposal = &lane->proposal;
    bool wants_fill = lane->kind == LANE_SHORT && lane->abb.pool.width < POOL_TARGET;
    int64_t deadline = clock_ms() + (wants_fill ? IDLE_BEFORE_FILL_MS : HEARTBEAT_MS);
    uint8_t body[1 + sizeof proposal->tickets];

    do {
        TRY(links_idle(&lane->links, &queue->ready_bells[lane->kind], deadline));
        queue_propose(queue, lane->kind, proposal, lane->requests);
    } while (proposal->count == 0 && clock_ms() < deadline);
    proposal->fill_pool = wants_fill && proposal->count == 0;

    body[0] = proposal->fill_pool;
    memcpy(body + 1, proposal->tickets, proposal->count * ID_BYTES);
    abb_fail(&lane->abb, links_broadcast(&lane->links, MESSAGE_PROPOSAL,
                                         (struct span){body, 1 + proposal->count * ID_BYTES}));
    return SYMPHONY_OK;
}

static symphony_status follow(struct lane *lane)
{
    struct proposal *proposal = &lane->proposal;
    unsigned side = neighbour(lane->abb.party, NEXT) == PROPOSER ? NEXT : PREVIOUS;
    struct message message = {0};

    TRY(links_receive(&lane->links, side, clock_ms() + HEARTBEAT_MS + PATIENCE_MS, &message));

    struct reader reader = reader_of(message.body);
    proposal->fill_pool = get_u8(&reader) != 0;
    proposal->count = min_size(reader.rest.length / ID_BYTES, MAX_BATCH_REQUESTS);
    get_bytes(&reader, proposal->tickets, proposal->count * ID_BYTES);
    if (message.type != MESSAGE_PROPOSAL || !reader_done(&reader))
        return fail(SYMPHONY_E_CHEATED, "a check failed: party 0 sent a malformed proposal");
    queue_fetch(&lane->daemon->queue, proposal, lane->requests);
    return SYMPHONY_OK;
}

/* For what happens between batches. A batch raises its own alarm, before its replies leave. */
static symphony_status raise_if_cheated(struct lane *lane, symphony_status status)
{
    if (status == SYMPHONY_E_CHEATED)
        alarms_raise(&lane->daemon->party.alarms);
    return status;
}

static symphony_status serve_one(struct lane *lane)
{
    struct daemon *daemon = lane->daemon;
    struct abb *abb = &lane->abb;

    TRY(raise_if_cheated(lane, abb->party == PROPOSER ? propose(lane) : follow(lane)));
    if (lane->proposal.count == 0 && !lane->proposal.fill_pool) {
        if (lane->kind == LANE_STORE)
            alarms_refresh(&daemon->party.alarms);
        TRY(abb_status(abb));
        return raise_if_cheated(lane, links_hello(&lane->links));
    }

    abb->rounds = abb->bytes_sent = 0;
    symphony_status status =
        batch_run(&daemon->party, abb, lane->kind, &lane->proposal, lane->requests);
    daemon->batches++;
    daemon->rounds += abb->rounds;
    daemon->bytes_sent += abb->bytes_sent;
    queue_answer(&daemon->queue, lane->requests, lane->proposal.count);
    return status;
}

/* Serves on one pair of links until something fails. */
static void serve(struct lane *lane)
{
    struct links *links = &lane->links;

    if (raise_if_cheated(lane, links_hello(links)) != SYMPHONY_OK)
        return;
    if (lane->kind == LANE_STORE)
        settle(&lane->abb, &lane->daemon->party.store);
    if (raise_if_cheated(lane, abb_status(&lane->abb)) == SYMPHONY_OK) {
        links->lacking = SIDES;
        log_line("lane %u is up", links->greeting.lane);
        while (serve_one(lane) == SYMPHONY_OK)
            continue;
    }
    log_line("lane %u is down: %s", links->greeting.lane, failure_text());
}

static void *run_lane(void *argument)
{
    struct lane *lane = argument;

    for (unsigned failures = 0;; failures++) {
        links_connect(&lane->links);

        int64_t connected = clock_ms();
        abb_init(&lane->abb, lane->daemon->party.index, lane->daemon->kernel,
                 &lane->links.exchange);
        serve(lane);

        /* Rule 12: nothing of a failed lane is used again. */
        links_drop(&lane->links);
        abb_free(&lane->abb);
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
            dial(&config->cluster.members[PROPOSER], &config->identity,
                 (struct greeting){.role = ROLE_NOTICES}, clock_ms() + PATIENCE_MS, &channel);
        }
        handoff_put(&daemon->notices, channel);
    }
    return NULL;
}

static symphony_status start_thread(void *(*run)(void *), void *argument, const char *name)
{
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run, argument);

    if (error != 0)
        return fail(SYMPHONY_E_SYSTEM, "cannot start a thread: %s", strerror(error));
    pthread_setname_np(thread, name);
    pthread_detach(thread);
    return SYMPHONY_OK;
}

symphony_status daemon_start_threads(struct daemon *daemon)
{
    static const char *const names[] = {
        [LANE_SHORT] = "mpcd-short", [LANE_STORE] = "mpcd-store", [LANE_BULK] = "mpcd-bulk"};

    daemon->lane_count = LANE_BULK + daemon->config.bulk_lanes;
    for (unsigned number = 0; number < daemon->lane_count; number++) {
        struct lane *lane = &daemon->lanes[number];
        struct greeting greeting = {ROLE_LANE, (uint8_t)number, (uint8_t)daemon->lane_count};

        lane->daemon = daemon;
        lane->kind = (enum lane_kind)min_size(number, LANE_BULK);
        TRY(links_init(&lane->links, &daemon->config, greeting));
        TRY(start_thread(run_lane, lane, names[lane->kind]));
    }

    TRY(bell_init(&daemon->notices.bell));
    sem_init(&daemon->notices_wanted, 0, 1);
    if (daemon->party.index == PROPOSER)
        return SYMPHONY_OK;
    return start_thread(dial_notices, daemon, "mpcd-notices");
}
