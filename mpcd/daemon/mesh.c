#include "mpcd/daemon/mesh.h"

#include <poll.h>
#include <stdlib.h>

#include "mpcd/base/thread.h"
#include "mpcd/daemon/mesh_link.h"
#include "mpcd/table/transport.h"

struct mesh {
    struct table *table;
    unsigned peers; /* all other numbers: a link waits while the roster has no such host */
    struct bell clock;
    struct mesh_link links[MAX_HOSTS];
};

static void send_to(void *context, unsigned host, struct span message)
{
    link_send(&((struct mesh *)context)->links[host], message);
}

static void renew(void *context, unsigned host)
{
    link_renew(&((struct mesh *)context)->links[host]);
}

static void regroup(void *context)
{
    struct mesh *mesh = context;

    FOR_EACH_HOST (host, mesh->peers)
        bell_ring(&mesh->links[host].inbound.bell);
}

static void wake(void *context)
{
    bell_ring(&((struct mesh *)context)->clock);
}

static void *run_clock(void *context)
{
    struct mesh *mesh = context;

    for (;;) {
        bell_hush(&mesh->clock);
        poll(&(struct pollfd){mesh->clock.fd, POLLIN, 0}, 1, ms_until(table_run(mesh->table)));
    }
    return NULL;
}

/* It never enters the ledger, so that a host whose disk is slow does not seem to be down. */
static void *run_pulse(void *context)
{
    struct mesh *mesh = context;

    for (;; sleep_ms(PULSE_MS))
        FOR_EACH_HOST (host, mesh->peers)
            link_pulse(&mesh->links[host]);
    return NULL;
}

symphony_status mesh_start(struct table *table, struct mesh **mesh)
{
    const struct roster *roster = table_roster(table);
    struct mesh *made = *mesh = calloc(1, sizeof *made);

    if (!made)
        return out_of_memory();
    made->table = table;
    made->peers = ALL_HOSTS & ~host_bit(roster->config->host);
    TRY(bell_init(&made->clock));
    FOR_EACH_HOST (host, made->peers)
        TRY(mesh_link_init(&made->links[host], roster, table, host));
    table_attach(table, &(struct table_transport){made, send_to, renew, regroup, wake});

    FOR_EACH_HOST (host, made->peers)
        TRY(start_thread(run_mesh_link, &made->links[host], "mpcd-mesh"));
    TRY(start_thread(run_pulse, made, "mpcd-pulse"));
    return start_thread(run_clock, made, "mpcd-ledger");
}

void mesh_offer(struct mesh *mesh, unsigned host, struct channel *channel)
{
    if (hosts_have(mesh->peers, host) && !link_dials(&mesh->links[host]))
        handoff_put(&mesh->links[host].inbound, channel);
    else
        channel_free(channel);
}

void mesh_link_state(struct mesh *mesh, unsigned host, struct mesh_link_state *state)
{
    *state = (struct mesh_link_state){.up = true};
    if (!hosts_have(mesh->peers, host))
        return;
    pthread_mutex_lock(&mesh->links[host].lock);
    *state = mesh->links[host].state;
    pthread_mutex_unlock(&mesh->links[host].lock);
}
