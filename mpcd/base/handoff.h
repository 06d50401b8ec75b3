/* Waking another thread, and passing it a channel. */
#ifndef MPCD_BASE_HANDOFF_H
#define MPCD_BASE_HANDOFF_H

#include "proto/channel.h"

/* A descriptor that is readable from when it is rung until it is hushed. */
struct bell {
    int fd;
};

symphony_status bell_init(struct bell *bell);
void bell_ring(const struct bell *bell);
void bell_hush(const struct bell *bell);

/* Holds one channel. A newer one replaces it, since its peer has given the older one up. */
struct handoff {
    struct bell bell;
    struct channel *_Atomic channel;
};

void handoff_put(struct handoff *handoff, struct channel *channel);

/* NULL if there is none. */
struct channel *handoff_take(struct handoff *handoff);

#endif
