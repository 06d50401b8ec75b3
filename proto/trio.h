/*
 * Three words that are kept apart. A *host* is a member of the cluster, and has the number of its
 * [party N] section. A *trio* is three hosts that compute together, and a *party* is a seat in it,
 * from 0 to 2. The *leader* is the party that proposes batches.
 */
#ifndef PROTO_TRIO_H
#define PROTO_TRIO_H

#include "proto/base.h"

#define HOSTS SYMPHONY_PARTIES
#define ALL_HOSTS ((1U << HOSTS) - 1) /* as a set */

/* It is trusted with the order of batches, and with nothing else. */
#define LEADER 0

struct trio {
    uint8_t hosts[PARTIES]; /* by party, and in rising order */
};

#define FIRST_TRIO ((struct trio){{0, 1, 2}})

/* The host's seat, or PARTIES if it has none. */
static inline unsigned trio_party(struct trio trio, unsigned host)
{
    unsigned party = 0;

    while (party < PARTIES && trio.hosts[party] != host)
        party++;
    return party;
}

/* The host that sits on one side of a party. */
static inline unsigned trio_neighbour(struct trio trio, unsigned party, unsigned side)
{
    return trio.hosts[neighbour(party, side)];
}

#endif
