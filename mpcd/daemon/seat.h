/*
 * A host's place in one trio: its queue, its lanes and its link for notices. Nothing of one seat
 * can be used up through another, so a cheater slows only the trios that it is in.
 *
 * A host has a seat in every trio that its number could be in, and a seat is *vacant* while the
 * roster lacks one of its hosts. With three hosts the one other seat has all its lanes up at all
 * times. With more, a seat starts lanes as they are needed, and lets them rest after an idle
 * minute.
 */
#ifndef MPCD_DAEMON_SEAT_H
#define MPCD_DAEMON_SEAT_H

#include <semaphore.h>

#include "mpcd/daemon/lane.h"

struct seat {
    struct crew crew;
    size_t index; /* among the host's seats */

    pthread_mutex_t lock; /* for starting threads */
    atomic_uint started;  /* this many lanes have been, and are there for good */
    struct lane *lanes[MAX_LANES];
    _Atomic int64_t woken;  /* when its rest last ended */
    struct place own_place; /* in the queue, for the cluster's own requests */

    /* At a follower: the link on which the server tells the leader what has arrived. A thread dials
     * it, and hands it over. */
    struct handoff notices;
    sem_t notices_wanted;

    /* The server's. */
    bool has_dialler, dialling;
    struct connection *notices_out;
};

symphony_status seat_init(struct seat *seat, size_t index, struct workshop *workshop,
                          struct host *host, struct trio trio);

/* For the server, before it begins and whenever the roster has changed from `before`. */
symphony_status seat_follow_roster(struct seat *seat, const struct lineup *before);

/* There is work for the trio, or soon will be. For any thread. */
void seat_wake(struct seat *seat);

/* For the server: a new link for a lane, from the previous party. */
void seat_offer(struct seat *seat, unsigned lane, struct channel *inbound);

/* For the server of a follower that has no link for notices: has one dialled, unless it rests. */
void seat_dial_notices(struct seat *seat);

static inline struct trio seat_trio(const struct seat *seat)
{
    return seat->crew.party.trio;
}

/* All of these are for any thread. */
bool seat_is_vacant(const struct seat *seat);
bool seat_rests(const struct seat *seat);
unsigned seat_lanes_up(const struct seat *seat);

/* The side on which its lane of this kind has no link, or SIDES. */
unsigned seat_lacks(const struct seat *seat, enum lane_kind kind);

/* It has been needed for a while, and its short lane is not linked. */
bool seat_is_stalled(const struct seat *seat);

/* Whether one of its lanes has not come round since that time. */
bool seat_is_stuck(const struct seat *seat, int64_t long_ago);

#endif
