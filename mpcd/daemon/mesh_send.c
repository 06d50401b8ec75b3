/* What goes out on a link of the mesh, and in which order around a change of its keys. */
#include <stdio.h>

#include "mpcd/daemon/mesh_link.h"
#include "proto/dial.h"

/* A peer that lets this much pile up is dropped. The ledger sends again what it still needs. */
#define MAX_BACKLOG_BYTES ((size_t)8 * LEDGER_MAX_MESSAGE_BYTES)

/* The static functions are for the holder of the lock. */

static bool reaches_member(const struct mesh_link *link)
{
    return roster_has(link->roster, link->host, link->channel->remote);
}

/* What is meant for a replacement, such as its seeds, must not reach the host that it replaces. */
static void transmit(struct mesh_link *link, enum message_type type, struct span body)
{
    if (!reaches_member(link))
        return;
    link->overflowed |= link->channel->outgoing.length > MAX_BACKLOG_BYTES ||
                        channel_send(link->channel, (uint8_t)type, body) != SYMPHONY_OK;

    /* The link's thread meets any failure again, and sees to what the socket does not take. */
    channel_write(link->channel);
    if (link->overflowed || link->channel->outgoing.length > 0)
        bell_ring(&link->inbound.bell);
}

static void give_signal(struct mesh_link *link, enum link_signal signal)
{
    transmit(link, MESSAGE_NOTICE, (struct span){&(uint8_t){(uint8_t)signal}, 1});
}

static void begin_renewal(struct mesh_link *link)
{
    give_signal(link, link_dials(link) ? SIGNAL_GOODBYE : SIGNAL_RENEW);
    link->phase = LINK_PARTING;
}

static void hold(struct mesh_link *link, struct span message)
{
    if (link->held.length <= MAX_BACKLOG_BYTES)
        put_blob(&link->held, message);
    link->ends_in_renewal = message.length == 0;
    link->overflowed |= link->held.failed || link->held.length > MAX_BACKLOG_BYTES;
}

static void release_held(struct mesh_link *link)
{
    struct reader held = reader_of(buffer_span(&link->held));

    while (link->phase == LINK_OPEN && !held.failed && held.rest.length > 0) {
        struct span message = get_blob(&held);

        if (message.length > 0)
            transmit(link, MESSAGE_LEDGER, message);
        else
            begin_renewal(link);
    }
    buffer_drop(&link->held, link->held.length - held.rest.length);
    link->ends_in_renewal &= link->held.length > 0;
}

void link_send(struct mesh_link *link, struct span message)
{
    pthread_mutex_lock(&link->lock);
    if (link->phase == LINK_OPEN)
        transmit(link, MESSAGE_LEDGER, message);
    else if (link->phase != LINK_DOWN)
        hold(link, message);
    pthread_mutex_unlock(&link->lock);
}

/* A handshake that is under way may have begun too early, so it does not count. */
void link_renew(struct mesh_link *link)
{
    pthread_mutex_lock(&link->lock);
    if (link->phase == LINK_OPEN)
        begin_renewal(link);
    else if (!link->ends_in_renewal)
        hold(link, span_of_text(""));
    pthread_mutex_unlock(&link->lock);
}

void link_pulse(struct mesh_link *link)
{
    pthread_mutex_lock(&link->lock);
    if (link->channel && link->channel->outgoing.length == 0)
        give_signal(link, SIGNAL_PULSE);
    pthread_mutex_unlock(&link->lock);
}

bool link_open(struct mesh_link *link, struct channel *channel)
{
    pthread_mutex_lock(&link->lock);
    bool was_down = link->phase == LINK_DOWN;

    channel->max_message = LEDGER_MAX_MESSAGE_BYTES;
    link->channel = channel;
    link->phase = LINK_OPEN;
    link->state = (struct mesh_link_state){.up = true};
    give_signal(link, was_down ? SIGNAL_BEGIN : SIGNAL_CONTINUE);
    release_held(link);
    pthread_mutex_unlock(&link->lock);
    return was_down;
}

void link_hear(struct mesh_link *link, enum link_signal signal)
{
    pthread_mutex_lock(&link->lock);
    if (signal == SIGNAL_RENEW && link_dials(link) && link->phase == LINK_OPEN)
        begin_renewal(link);
    if (signal == SIGNAL_GOODBYE && link->phase != LINK_PARTED) {
        if (!link_dials(link))
            give_signal(link, SIGNAL_GOODBYE);
        link->phase = LINK_PARTED;
    }
    pthread_mutex_unlock(&link->lock);
}

static symphony_status flush(struct mesh_link *link)
{
    if (!reaches_member(link))
        return fail(SYMPHONY_E_UNAVAILABLE, "it has been removed or replaced");
    if (link->overflowed)
        return fail(SYMPHONY_E_UNAVAILABLE, "it does not read what it is sent");
    return channel_write(link->channel);
}

symphony_status link_flush(struct mesh_link *link, bool *more)
{
    pthread_mutex_lock(&link->lock);
    symphony_status status = flush(link);
    *more = link->channel->outgoing.length > 0;
    pthread_mutex_unlock(&link->lock);
    return status;
}

void link_close(struct mesh_link *link)
{
    pthread_mutex_lock(&link->lock);
    channel_free(link->channel);
    link->channel = NULL;
    pthread_mutex_unlock(&link->lock);
}

void link_give_up(struct mesh_link *link, enum link_cause cause)
{
    pthread_mutex_lock(&link->lock);
    bool owes_renewal = link->phase == LINK_PARTING || link->held.length > 0;

    channel_free(link->channel);
    link->channel = NULL;
    link->phase = LINK_DOWN;
    buffer_free(&link->held);
    link->overflowed = link->ends_in_renewal = false;

    /* What the lower host dials from now on is new. What the higher one is offered may not be. */
    if (owes_renewal && !link_dials(link))
        hold(link, span_of_text(""));
    link->state = (struct mesh_link_state){.cause = cause};
    snprintf(link->state.complaint, sizeof link->state.complaint, "%s", failure_text());
    pthread_mutex_unlock(&link->lock);
}
