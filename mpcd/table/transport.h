/*
 * The table's other side: for whoever carries its messages and keeps its time. In the daemon that
 * is the mesh. A test can be the transport of several tables in one thread.
 */
#ifndef MPCD_TABLE_TRANSPORT_H
#define MPCD_TABLE_TRANSPORT_H

#include "mpcd/table/table.h"

/* Only `send` is needed. None but `wait` may call this table back, or block. */
struct table_transport {
    void *context;

    /* As in struct ledger_owner. From any thread, but one at a time. It must reach nobody
     * but the identity that the roster has for `host`. */
    void (*send)(void *context, unsigned host, struct span message);

    /* What is sent to `host` from now on must go under link keys that are yet to be made. */
    void (*renew)(void *context, unsigned host);

    /* The roster has changed. */
    void (*regroup)(void *context);

    /* table_run() is due sooner than it last said. */
    void (*wake)(void *context);

    /* In place of sleeping, with no lock held: moves messages and runs the clocks for a while. It
     * is called until the wait is over. If it returns false, the deadline counts as passed. */
    bool (*wait)(void *context, int64_t deadline);

    /* In place of the system's clocks. The table's deadlines are then on this one. */
    struct ledger_time (*now)(void *context);
};

/* Once, before any other thread has the table. Until then its messages are lost. It copies the
 * transport. */
void table_attach(struct table *table, const struct table_transport *transport);

/* As ledger_link() and ledger_receive(), for a link that has proved `identity`. If that is not the
 * host's, or no longer, the link counts as down, and its messages are dropped. NULL is nobody's.
 * Each also does what has then become due. */
void table_link(struct table *table, unsigned host, const uint8_t *identity);
bool table_receive(struct table *table, unsigned host, const uint8_t identity[PUBLIC_KEY_BYTES],
                   struct span message);

/* Does what is due, and returns the time in ms at which to call it again at the latest. */
int64_t table_run(struct table *table);

#endif
