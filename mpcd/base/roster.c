#include "mpcd/base/roster.h"

#include <stdlib.h>

#include "mpcd/base/require.h"

static void fill(struct lineup *lineup, unsigned hosts, const struct cluster *linked)
{
    *lineup = (struct lineup){hosts, {linked->hosts}};
    FOR_EACH_HOST (host, ALL_HOSTS) {
        if (hosts_have(linked->hosts, host))
            lineup->linked.members[host] = linked->members[host];
        cluster_name_member(&lineup->linked, host);
    }
}

void roster_open(struct roster *roster, const struct config *config)
{
    roster->config = config;
    fill(&roster->configured, config->cluster.hosts, &config->cluster);
    roster->present = &roster->configured;
}

void roster_close(struct roster *roster)
{
    for (struct lineup *lineup = roster->present; lineup != &roster->configured;
         lineup = roster->present) {
        roster->present = lineup->earlier;
        free(lineup);
    }
}

void roster_change(struct roster *roster, unsigned hosts, const struct cluster *linked)
{
    struct lineup *lineup = malloc(sizeof *lineup);

    /* To go on without it would be to trust a host that is gone. */
    require(lineup != NULL);
    fill(lineup, hosts, linked);
    lineup->earlier = roster->present;
    roster->present = lineup;
}

bool roster_has(const struct roster *roster, unsigned host,
                const uint8_t identity[PUBLIC_KEY_BYTES])
{
    return cluster_find(&roster_now(roster)->linked, identity) == host;
}

bool lineups_share(const struct lineup *a, const struct lineup *b, unsigned hosts)
{
    FOR_EACH_HOST (host, hosts)
        if (!hosts_have(a->linked.hosts, host) ||
            cluster_find(&b->linked, a->linked.members[host].public_key) != host)
            return false;
    return true;
}
