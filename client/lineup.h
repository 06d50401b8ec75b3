/*
 * A *lineup* is a membership at work: with what the process has learnt of its hosts. When the
 * members change, a new lineup takes over, and the old ones stay for the calls that are using them.
 *
 * Threads, and clients that were opened from one another, share their lineups. There is no lock,
 * and all of it is local.
 */
#ifndef CLIENT_LINEUP_H
#define CLIENT_LINEUP_H

#include "client/membership.h"
#include "client/route.h"

struct lineup {
    struct membership membership; /* never changes */
    struct route *route;
    struct lineup *earlier; /* NULL for the one that was configured */
    int64_t taken_at;

    _Atomic unsigned dissenting; /* the hosts that have said that they have other members */
    _Atomic int64_t inquire_at;  /* before this, that is no reason to ask them again */

    char unstored[FAILURE_TEXT_BYTES]; /* why client.conf lacks these members, or "" */
};

struct lineups {
    struct lineup *_Atomic newest;
    _Atomic unsigned users;
    char path[PATH_MAX]; /* of client.conf, or "" if new members are not to be stored */
};

/* NULL if there is no memory. Each user calls lineups_release(), which takes NULL. */
struct lineups *lineups_new(const struct membership *configured, const char *path);
struct lineups *lineups_share(struct lineups *lineups);
void lineups_release(struct lineups *lineups);

/* Puts `next` to work, and stores it if it may. It does nothing if `before` is no longer the
 * newest, or if there is no memory. May change failure_text(). */
void lineups_advance(struct lineups *lineups, struct lineup *before, const struct membership *next);

static inline const struct cluster *cluster_of(const struct lineup *lineup)
{
    return &lineup->membership.cluster;
}

#endif
