#include "client/chain.h"

#include <string.h>

#include "proto/start.h"

/* Terms have an order only under one cluster id, so only the first step may bring another. */
static bool is_later(const struct start *start, const struct membership *at, bool is_first)
{
    return (is_first || memcmp(start->cluster, at->cluster_id, ID_BYTES) == 0) &&
           !membership_has_passed(at, start->cluster, start->term);
}

static bool take_step(struct membership *at, const struct start *start)
{
    const struct members *members = &start->charter.members;
    struct cluster *cluster = &at->cluster;

    memcpy(at->cluster_id, start->cluster, ID_BYTES);
    at->term = start->term;
    FOR_EACH_HOST (host, cluster->hosts & ~members->hosts)
        cluster->members[host] = (struct member){0};
    cluster->hosts = members->hosts;
    FOR_EACH_HOST (host, start->newcomers) {
        memcpy(cluster->members[host].public_key, members->identities[host], PUBLIC_KEY_BYTES);
        if (ini_check_value(start->whereabouts.text) != SYMPHONY_OK ||
            address_parse(start->whereabouts.text, &cluster->members[host].address) != SYMPHONY_OK)
            return false;
    }
    return true;
}

/* The client may know a host by another address than its peers do. */
static void keep_addresses(const struct cluster *pinned, struct cluster *reached)
{
    FOR_EACH_HOST (host, pinned->hosts & ~clusters_differ(pinned, reached))
        reached->members[host].address = pinned->members[host].address;
}

bool chain_leads_on(const struct membership *pinned, const struct member_history *history,
                    struct membership *reached)
{
    struct reader reader = reader_of(history->starts);
    struct members members = members_of(&pinned->cluster);

    *reached = *pinned;
    if (members_differ(&members, &history->present) == 0)
        return false;
    for (bool is_first = true; reader.rest.length > 0;) {
        struct start start;

        get_start(&reader, &start);
        if (reader.failed)
            return false;
        if (!is_later(&start, reached, is_first) || !start_follows(&members, &start))
            continue;
        if (!take_step(reached, &start))
            return false;
        members = start.charter.members;
        is_first = false;
    }
    keep_addresses(&pinned->cluster, &reached->cluster);
    return members_differ(&members, &history->present) == 0 &&
           cluster_complete(&reached->cluster, "the starts") == SYMPHONY_OK;
}
