/*
 * Who this host's peers are, and where they are found. The table decides that, and any thread may
 * ask, with no lock. Only operators can change the members, so every lineup that there has been is
 * kept until the roster is closed, and a pointer to one stays good.
 */
#ifndef MPCD_BASE_ROSTER_H
#define MPCD_BASE_ROSTER_H

#include <stdatomic.h>

#include "mpcd/base/config.h"

struct lineup {
    unsigned hosts; /* the members, with any that is gone for good but not yet replaced */

    /* Those that this host works with, itself included. The other places have only a name. */
    struct cluster linked;
    struct lineup *earlier;
};

struct roster {
    const struct config *config;
    _Atomic(struct lineup *) present;
    struct lineup configured;
};

/* It begins with the parties of `config`, which outlasts it. */
void roster_open(struct roster *roster, const struct config *config);
void roster_close(struct roster *roster);

/* For one thread at a time. */
void roster_change(struct roster *roster, unsigned hosts, const struct cluster *linked);

static inline const struct lineup *roster_now(const struct roster *roster)
{
    return roster->present;
}

static inline const struct member *roster_member(const struct roster *roster, unsigned host)
{
    return &roster_now(roster)->linked.members[host];
}

/* Whether a link that has proved this identity is a link to `host`. */
bool roster_has(const struct roster *roster, unsigned host,
                const uint8_t identity[PUBLIC_KEY_BYTES]);

/* Whether all these hosts are linked in both lineups, with the same identities. */
bool lineups_share(const struct lineup *a, const struct lineup *b, unsigned hosts);

#endif
