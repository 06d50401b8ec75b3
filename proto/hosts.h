/* A *host* is a member of the cluster. It has the number of its [party N] section, and a set of
 * hosts is a bit mask. */
#ifndef PROTO_HOSTS_H
#define PROTO_HOSTS_H

#include "proto/base.h"

#define MAX_HOSTS 7
#define ALL_HOSTS ((1U << MAX_HOSTS) - 1)

static inline unsigned host_bit(unsigned host)
{
    return 1U << host;
}

static inline bool hosts_have(unsigned hosts, unsigned host)
{
    return host < MAX_HOSTS && (hosts & host_bit(host));
}

static inline unsigned hosts_count(unsigned hosts)
{
    return (unsigned)__builtin_popcount(hosts);
}

#define FOR_EACH_HOST(host, hosts)                                                                 \
    for (unsigned(host) = 0; (host) < MAX_HOSTS; (host)++)                                         \
        if (hosts_have(hosts, host))

/* For messages: "party 2", or "parties 0, 1 and 3". */
struct hosts_text {
    char text[sizeof "parties 0, 1, 2, 3, 4, 5 and 6"];
};
struct hosts_text hosts_text(unsigned hosts);

#endif
