/* Carries the messages between the tables of a cluster, in one thread and on a clock of its own. */
#ifndef TESTS_SUPPORT_COURIER_H
#define TESTS_SUPPORT_COURIER_H

#include <sys/queue.h>

#include "mpcd/table/transport.h"

/* Long enough for a term to begin, or for a host to catch up. */
#define SETTLING_MS 1000

struct courier {
    struct stop {
        struct courier *courier;
        struct table *table;
    } stops[MAX_HOSTS];
    STAILQ_HEAD(, dispatch) bag;
    unsigned hosts;
    unsigned deaf; /* the hosts whose messages are lost, though their links stay up */
    int64_t ms;
};

/* Links the tables, which are those of hosts 0 to count - 1, and lets their first term begin. */
void courier_init(struct courier *courier, struct table *const *tables, unsigned count);

/* Takes all links of one host down, or brings them up. */
void courier_link(struct courier *courier, unsigned host, bool up);

/* Moves messages until there are none. Returns whether there were any. */
bool courier_deliver(struct courier *courier);

/* Moves the clock on, and carries what that causes. */
void courier_pass(struct courier *courier, int64_t ms);

#endif
