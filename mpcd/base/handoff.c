#include "mpcd/base/handoff.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/eventfd.h>

symphony_status bell_init(struct bell *bell)
{
    bell->fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (bell->fd < 0)
        return fail(SYMPHONY_E_SYSTEM, "cannot make an eventfd: %s", strerror(errno));
    return SYMPHONY_OK;
}

void bell_ring(const struct bell *bell)
{
    eventfd_write(bell->fd, 1);
}

void bell_hush(const struct bell *bell)
{
    eventfd_t rings = 0;

    eventfd_read(bell->fd, &rings);
}

void handoff_put(struct handoff *handoff, struct channel *channel)
{
    channel_free(atomic_exchange(&handoff->channel, channel));
    bell_ring(&handoff->bell);
}

struct channel *handoff_take(struct handoff *handoff)
{
    bell_hush(&handoff->bell);
    return atomic_exchange(&handoff->channel, NULL);
}
