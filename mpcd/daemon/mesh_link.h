/*
 * The ledger's link to one host. Its thread dials or waits to be dialled, reads, and hands what
 * comes to the table. Any thread may send, and none waits for the peer.
 *
 * A link gets new keys by a new connection, and loses no message over that. The lower host says
 * goodbye, by itself or because it is asked to. The higher one answers when it has read that. Each
 * holds back what it would send after its goodbye, and the table is not told of the gap.
 */
#ifndef MPCD_DAEMON_MESH_LINK_H
#define MPCD_DAEMON_MESH_LINK_H

#include <pthread.h>

#include "mpcd/base/handoff.h"
#include "mpcd/daemon/mesh_state.h"
#include "mpcd/table/table.h"

/* A link carries a pulse this often, and counts as down after this long without a byte. */
#define PULSE_MS 400
#define SILENCE_MS 1500

enum link_phase {
    LINK_DOWN,
    LINK_OPEN,
    LINK_PARTING, /* this end has begun a renewal */
    LINK_PARTED,  /* and all that was sent under the old keys has come */
};

struct mesh_link {
    const struct roster *roster;
    struct table *table;
    unsigned host;
    struct handoff inbound;             /* its bell also rings when there is more to write */
    uint8_t expected[PUBLIC_KEY_BYTES]; /* the identity that its thread last tried to meet */

    /* Over the rest. Only the link's thread changes `channel`, and it alone reads from that. */
    pthread_mutex_t lock;
    struct channel *channel;
    enum link_phase phase;
    struct buffer held; /* blobs: messages, and an empty one where the keys are to change */
    bool ends_in_renewal;
    bool overflowed;
    struct mesh_link_state state;
};

/* ---- mesh_link.c ---- */

symphony_status mesh_link_init(struct mesh_link *link, const struct roster *roster,
                               struct table *table, unsigned host);

/* The link's thread. */
void *run_mesh_link(void *context);

/* ---- mesh_send.c ---- */

/* The one byte of a MESSAGE_NOTICE on this link. */
enum link_signal {
    SIGNAL_PULSE,
    SIGNAL_BEGIN,    /* first on a connection: messages may have been lost before it */
    SIGNAL_CONTINUE, /* first on a connection: none has */
    SIGNAL_RENEW,    /* from the higher host: please say goodbye */
    SIGNAL_GOODBYE,  /* the last on a connection but pulses */
};

static inline bool link_dials(const struct mesh_link *link)
{
    return link->roster->config->host < link->host;
}

/* As in struct table_transport. */
void link_send(struct mesh_link *link, struct span message);
void link_renew(struct mesh_link *link);

void link_pulse(struct mesh_link *link);

/* For the link's thread. The first takes over the channel, and says whether the link was down. */
bool link_open(struct mesh_link *link, struct channel *channel);
void link_hear(struct mesh_link *link, enum link_signal signal);
void link_close(struct mesh_link *link);

/* Writes what the socket takes, and says whether more is left. Fails if the peer does not read, or
 * is no longer in the roster. */
symphony_status link_flush(struct mesh_link *link, bool *more);

/* Closes it, and drops what it holds. failure_text() says why. */
void link_give_up(struct mesh_link *link, enum link_cause cause);

#endif
