#include "proto/trio.h"

struct trio trio_of(unsigned hosts)
{
    struct trio trio;

    for (unsigned party = 0; party < PARTIES; party++, hosts &= hosts - 1)
        trio.hosts[party] = (uint8_t)__builtin_ctz(hosts);
    return trio;
}

unsigned trio_hosts(struct trio trio)
{
    return host_bit(trio.hosts[0]) | host_bit(trio.hosts[1]) | host_bit(trio.hosts[2]);
}

/* Its rank in the combinatorial number system. */
unsigned trio_number(struct trio trio)
{
    unsigned a = trio.hosts[0], b = trio.hosts[1], c = trio.hosts[2];

    return a + b * (b - 1) / 2 + c * (c - 1) * (c - 2) / 6;
}

unsigned trio_party(struct trio trio, unsigned host)
{
    unsigned party = 0;

    while (party < PARTIES && trio.hosts[party] != host)
        party++;
    return party;
}
