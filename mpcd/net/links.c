#include "mpcd/net/links.h"

#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

#include "mpcd/base/log.h"
#include "mpcd/base/require.h"
#include "proto/dial.h"

#define SMALL_ROUND_BYTES 4096
#define HURRY_US 100
#define BUSY_US 500
#define CALM_US 50000

#define FIRST_REDIAL_MS 4
#define SLOWEST_REDIAL_MS 256

/* A message this much longer than expected is still read, so that it counts as a cheat. */
#define LENGTH_SLACK ((size_t)64 << 10)

static const struct member *peer(const struct links *links, unsigned side)
{
    return roster_member(links->roster, trio_neighbour(links->trio, links->party, side));
}

static symphony_status lost(const struct links *links, unsigned side)
{
    return fail(SYMPHONY_E_UNAVAILABLE, "it lost its link to %s: %s", peer(links, side)->name,
                failure_text());
}

/* A batch reads the term before its first round ends, so none has a host that its term is without.
 * Nor can what such a host sends raise an alarm against its replacement. */
static symphony_status check_members(const struct links *links)
{
    for (unsigned side = 0; side < SIDES; side++) {
        unsigned host = trio_neighbour(links->trio, links->party, side);

        if (!roster_has(links->roster, host, links->streams[side].channel->remote))
            return fail(SYMPHONY_E_UNAVAILABLE, "party %u has been removed or replaced", host);
    }
    return SYMPHONY_OK;
}

/* Starts what one side still needs, and clears *wanted once its message is there. */
static symphony_status advance(struct links *links, unsigned side, struct message **wanted)
{
    struct stream *stream = &links->streams[side];
    bool received = false;

    stream_send(stream, links->io, stream);
    if (!*wanted || stream->receive.pending)
        return SYMPHONY_OK;
    TRY(channel_receive(stream->channel, *wanted, &received));
    if (!received)
        return stream_receive(stream, links->io, stream);
    *wanted = NULL;
    return SYMPHONY_OK;
}

/* Sends all that is outgoing, and receives a message on each side where one is wanted. */
static symphony_status transfer(struct links *links, struct message *wanted[SIDES],
                                int64_t deadline)
{
    links->alive = deadline - PATIENCE_MS;
    for (;;) {
        unsigned pending = 0;

        for (unsigned side = 0; side < SIDES; side++) {
            if (advance(links, side, &wanted[side]) != SYMPHONY_OK)
                return lost(links, side);
            pending += stream_pending(&links->streams[side]);
        }
        if (pending == 0)
            return check_members(links);

        struct io_op *op = io_wait(links->io, pending, deadline);
        if (!op) {
            describe_failure("it did not answer in time");
            return lost(links, stream_pending(&links->streams[PREVIOUS]) ? PREVIOUS : NEXT);
        }
        if (stream_complete(op->owner, op) != SYMPHONY_OK)
            return lost(links, op->owner == &links->streams[PREVIOUS] ? PREVIOUS : NEXT);
    }
}

/* Without blocking: writes what the socket takes, and clears *wanted if its message is there. */
static symphony_status attempt(struct stream *stream, struct message **wanted)
{
    bool received = false;

    TRY(channel_write(stream->channel));
    if (*wanted)
        TRY(channel_receive(stream->channel, *wanted, &received));
    if (*wanted && !received) {
        TRY(channel_read(stream->channel));
        TRY(channel_receive(stream->channel, *wanted, &received));
    }
    if (received)
        *wanted = NULL;
    return SYMPHONY_OK;
}

/*
 * Waking a processor that has gone to sleep takes longer than a small round on a fast link. So such
 * a round is first tried for a moment, with the processor offered to others in between. If another
 * takes it for long, the host is busy, and there sleeping is the quicker way to get it back.
 */
static symphony_status hurry(struct links *links, struct message *wanted[SIDES])
{
    int64_t start = clock_us(), now = start;

    while (now - start < HURRY_US && start >= links->calm_until) {
        for (unsigned side = 0; side < SIDES; side++)
            if (attempt(&links->streams[side], &wanted[side]) != SYMPHONY_OK)
                return lost(links, side);
        if (!wanted[PREVIOUS] && !wanted[NEXT])
            break;

        int64_t before = clock_us();
        sched_yield();
        now = clock_us();
        if (now - before > BUSY_US)
            links->calm_until = now + CALM_US;
    }
    return SYMPHONY_OK;
}

/*
 * For the waits between batches, in which one peer may be silent for long while the other hangs up.
 * A party that noticed that late would break the others' new links, and they in turn its own,
 * round and round. So this also watches a link from which nothing more is wanted.
 */
static symphony_status watch_both(struct links *links, struct message *wanted[SIDES],
                                  int64_t deadline)
{
    struct pollfd watches[SIDES] = {0};

    links->alive = deadline - PATIENCE_MS;
    for (;;) {
        for (unsigned side = 0; side < SIDES; side++) {
            if (watches[side].revents && !wanted[side]) {
                describe_failure("it closed the connection");
                return lost(links, side);
            }
            if (attempt(&links->streams[side], &wanted[side]) != SYMPHONY_OK)
                return lost(links, side);
            watches[side] = (struct pollfd){links->streams[side].channel->fd,
                                            wanted[side] ? POLLIN : POLLRDHUP, 0};
        }

        /* At the deadline, transfer() names the silent peer. */
        if ((!wanted[PREVIOUS] && !wanted[NEXT]) || ms_until(deadline) == 0)
            return SYMPHONY_OK;
        poll(watches, SIDES, ms_until(deadline));
    }
}

static symphony_status run_round(struct exchange *exchange, enum step step,
                                 const struct parcel parcels[SIDES])
{
    struct links *links = (struct links *)exchange;
    uint8_t type = (uint8_t)(MESSAGE_FIRST_STEP + step);
    struct message messages[SIDES] = {0}, *wanted[SIDES];

    for (unsigned side = 0; side < SIDES; side++) {
        const struct parcel *parcel = &parcels[side];
        struct channel *channel = links->streams[side].channel;

        if (parcel->out)
            TRY(channel_send(channel, type, (struct span){parcel->out, parcel->out_bytes}));
        channel->max_message = parcel->in_bytes + LENGTH_SLACK;
        wanted[side] = parcel->in ? &messages[side] : NULL;
    }

    int64_t deadline = clock_ms() + PATIENCE_MS;
    if (step == STEP_HELLO)
        TRY(watch_both(links, wanted, deadline));
    else if (parcels[PREVIOUS].in_bytes + parcels[NEXT].in_bytes <= SMALL_ROUND_BYTES)
        TRY(hurry(links, wanted));
    TRY(transfer(links, wanted, deadline));

    for (unsigned side = 0; side < SIDES; side++) {
        if (!parcels[side].in)
            continue;
        struct reader reader = reader_of(messages[side].body);
        get_bytes(&reader, parcels[side].in, parcels[side].in_bytes);
        channel_discard(links->streams[side].channel);
        if (messages[side].type != type || !reader_done(&reader))
            return fail(SYMPHONY_E_CHEATED, "a check failed: %s sent a message out of turn",
                        peer(links, side)->name);
    }
    return SYMPHONY_OK;
}

symphony_status links_init(struct links *links, const struct roster *roster, struct trio trio,
                           struct greeting greeting)
{
    *links = (struct links){.exchange = {run_round},
                            .roster = roster,
                            .trio = trio,
                            .party = trio_party(trio, roster->config->host),
                            .greeting = greeting,
                            .alive = clock_ms(),
                            .inbound_fd = -1,
                            .lock = PTHREAD_MUTEX_INITIALIZER};
    return bell_init(&links->inbound.bell);
}

symphony_status links_hello(struct links *links)
{
    uint8_t nothing = 0;
    struct parcel empty = {&nothing, 0, &nothing, 0};

    return run_round(&links->exchange, STEP_HELLO, (struct parcel[]){empty, empty});
}

/* One message of no content, from `party` to its neighbour on `side`. */
static symphony_status knock(struct links *links, unsigned party, unsigned side)
{
    struct parcel parcels[SIDES] = {0};
    uint8_t nothing = 0;

    if (links->party == party)
        parcels[side].out = &nothing;
    if (links->party == neighbour(party, side))
        parcels[!side].in = &nothing;
    return run_round(&links->exchange, STEP_HELLO, parcels);
}

symphony_status links_measure(struct links *links)
{
    enum { ECHOES = 3 };
    size_t fastest = UINT32_MAX;

    /* The fastest counts, since either end may have been busy. */
    for (unsigned party = 0; party < PARTIES; party++) {
        for (unsigned echo = 0; echo < ECHOES; echo++) {
            int64_t start = clock_us();

            TRY(knock(links, party, NEXT));
            TRY(knock(links, neighbour(party, NEXT), PREVIOUS));
            if (party == links->party)
                fastest = min_size(fastest, (size_t)(clock_us() - start));
        }
    }
    links->round_trip_us = (uint32_t)fastest;

    uint32_t ours = (uint32_t)fastest, theirs[SIDES];
    TRY(run_round(&links->exchange, STEP_HELLO,
                  (struct parcel[]){{&ours, sizeof ours, &theirs[PREVIOUS], sizeof ours},
                                    {&ours, sizeof ours, &theirs[NEXT], sizeof ours}}));

    uint32_t ring_us = ours + theirs[PREVIOUS] + theirs[NEXT];
    if (links->ring_us == 0 || ring_us < links->ring_us)
        links->ring_us = ring_us;
    return SYMPHONY_OK;
}

void links_complaint(struct links *links, char complaint[FAILURE_TEXT_BYTES])
{
    pthread_mutex_lock(&links->lock);
    memcpy(complaint, links->complaint, FAILURE_TEXT_BYTES);
    pthread_mutex_unlock(&links->lock);
}

symphony_status links_broadcast(struct links *links, enum message_type type, struct span body)
{
    for (unsigned side = 0; side < SIDES; side++)
        TRY(channel_send(links->streams[side].channel, (uint8_t)type, body));
    return SYMPHONY_OK;
}

symphony_status links_receive(struct links *links, unsigned side, int64_t deadline,
                              struct message *message)
{
    struct message *wanted[SIDES] = {0};

    wanted[side] = message;
    links->streams[side].channel->max_message = LENGTH_SLACK;
    TRY(watch_both(links, wanted, deadline));
    return transfer(links, wanted, deadline);
}

symphony_status links_idle(struct links *links, const struct bell *bell, int64_t deadline)
{
    struct pollfd watches[] = {{links->streams[PREVIOUS].channel->fd, POLLIN, 0},
                               {links->streams[NEXT].channel->fd, POLLIN, 0},
                               {bell ? bell->fd : -1, POLLIN, 0}};

    poll(watches, COUNT_OF(watches), ms_until(deadline));
    for (unsigned side = 0; side < SIDES; side++) {
        if (watches[side].revents) {
            describe_failure("it closed the connection");
            return lost(links, side);
        }
    }
    return SYMPHONY_OK;
}

int redial_delay_ms(unsigned failures)
{
    size_t most = min_size((size_t)FIRST_REDIAL_MS << min_size(failures, 16), SLOWEST_REDIAL_MS);

    /* At random, so that the three parties do not keep tearing down each other's new links. */
    return (int)(most / 2 + randombytes_uniform((uint32_t)most / 2));
}

static void dial_next(struct links *links)
{
    bool reached = dial(peer(links, NEXT), &links->roster->config->identity, links->greeting,
                        clock_ms() + PATIENCE_MS, &links->streams[NEXT].channel) == SYMPHONY_OK;

    if (!reached && links->greeting.lane == 0 && strcmp(links->complaint, failure_text()) != 0)
        log_line("%s; trying on", failure_text());
    pthread_mutex_lock(&links->lock);
    snprintf(links->complaint, sizeof links->complaint, "%s", reached ? "" : failure_text());
    pthread_mutex_unlock(&links->lock);
}

void links_offer(struct links *links, struct channel *inbound)
{
    pthread_mutex_lock(&links->lock);
    if (links->inbound_fd >= 0)
        shutdown(links->inbound_fd, SHUT_RDWR);
    handoff_put(&links->inbound, inbound);
    pthread_mutex_unlock(&links->lock);
}

/* Takes on a link that has been offered,
 * and with `drops` lets go of the present one in any case. */
static void renew_inbound(struct links *links, bool drops)
{
    struct stream *stream = &links->streams[PREVIOUS];

    pthread_mutex_lock(&links->lock);
    struct channel *offered = handoff_take(&links->inbound);
    if (offered || drops) {
        stream_free(stream);
        stream->channel = offered;
        links->inbound_fd = offered ? offered->fd : -1;
    }
    pthread_mutex_unlock(&links->lock);
}

static bool is_live(const struct stream *stream)
{
    return stream->channel && !channel_hung_up(stream->channel);
}

static bool is_wanted(const struct links *links, int64_t needed_until)
{
    if (needed_until == INT64_MAX)
        return true;
    return links->party == LEADER ? clock_ms() < needed_until : is_live(&links->streams[PREVIOUS]);
}

/* One attempt. Returns whether there is a live link on each side. */
static bool try_to_connect(struct links *links)
{
    struct stream *streams = links->streams;

    if (!streams[NEXT].channel)
        dial_next(links);
    renew_inbound(links, !is_live(&streams[PREVIOUS]));
    if (!is_live(&streams[NEXT]))
        stream_free(&streams[NEXT]);
    if (is_live(&streams[PREVIOUS]) && streams[NEXT].channel)
        return true;
    links->lacking = streams[NEXT].channel ? PREVIOUS : NEXT;
    return false;
}

static void rest(struct links *links)
{
    /* A leader's link from the last party ends by itself, once the ring is open. */
    stream_free(&links->streams[NEXT]);
    links->lacking = links->party == LEADER ? NEXT : PREVIOUS;
}

void links_connect(struct links *links, const _Atomic int64_t *needed_until)
{
    struct pollfd bell = {links->inbound.bell.fd, POLLIN, 0};

    if (!links->io)
        links->io = io_new(2 * SIDES);
    require(links->io != NULL);
    links->ring_us = 0;

    for (unsigned failures = 0;;) {
        links->alive = clock_ms();
        renew_inbound(links, !is_live(&links->streams[PREVIOUS]));
        if (!is_wanted(links, *needed_until)) {
            rest(links);
            failures = 0;
            poll(&bell, 1, PATIENCE_MS);
        } else if (try_to_connect(links)) {
            return;
        } else {
            poll(&bell, 1, redial_delay_ms(failures++));
        }
    }
}

void links_wake(struct links *links)
{
    bell_ring(&links->inbound.bell);
}

void links_drop(struct links *links)
{
    struct stream *streams = links->streams;

    links->dropped = clock_ms();
    links->lacking = NEXT;
    stream_shut_down(&streams[PREVIOUS]);
    stream_shut_down(&streams[NEXT]);
    while (stream_pending(&streams[PREVIOUS]) + stream_pending(&streams[NEXT]) > 0)
        io_wait(links->io, 1, clock_ms() + PATIENCE_MS);
    renew_inbound(links, true);
    stream_free(&streams[NEXT]);
}
