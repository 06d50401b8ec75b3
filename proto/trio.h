/*
 * A *trio* is three hosts that compute together, and a *party* is a seat in it, from 0 to 2. The
 * *leader* is the party that proposes batches.
 */
#ifndef PROTO_TRIO_H
#define PROTO_TRIO_H

#include "proto/hosts.h"

/* It is trusted with the order of batches, and with nothing else. */
#define LEADER 0

#define MAX_TRIOS 35           /* 7 choose 3 */
#define MAX_TRIOS_OF_A_HOST 15 /* 6 choose 2 */

struct trio {
    uint8_t hosts[PARTIES]; /* by party, and in rising order */
};

/* The one that clients of protocol 1 mean. */
#define FIRST_TRIO ((struct trio){{0, 1, 2}})

/* Whether a set has exactly three hosts. */
static inline bool is_trio(unsigned hosts)
{
    return hosts <= ALL_HOSTS && hosts_count(hosts) == PARTIES;
}

/* The three lowest hosts of a set, which must have three. */
struct trio trio_of(unsigned hosts);
unsigned trio_hosts(struct trio trio);

/* Below MAX_TRIOS. */
unsigned trio_number(struct trio trio);

/* The trio of these hosts as a member of a set of trios, such as that of a welcome. */
static inline uint64_t trio_bit(unsigned hosts)
{
    return (uint64_t)1 << trio_number(trio_of(hosts));
}

/* Each trio within `among`, as a set of hosts. Those of the lowest hosts come first. */
#define FOR_EACH_TRIO(set, among)                                                                  \
    for (unsigned(set) = 0; (set) <= ALL_HOSTS; (set)++)                                           \
        if (is_trio(set) && !((set) & ~(among)))

/* The host's seat, or PARTIES if it has none. */
unsigned trio_party(struct trio trio, unsigned host);

/* The host that sits on one side of a party. */
static inline unsigned trio_neighbour(struct trio trio, unsigned party, unsigned side)
{
    return trio.hosts[neighbour(party, side)];
}

#endif
