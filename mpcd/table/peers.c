/* The roster follows the ledger, which knows the identities. The addresses are found here. */
#include <string.h>

#include "mpcd/table/table_inside.h"

/* The address that the start which let this identity in has for it. */
static void find_in_starts(const struct table *table, struct member *member)
{
    struct buffer starts = {.public = true};

    ledger_changes_of_members(table->ledger, &starts);
    for (struct reader reader = reader_of(buffer_span(&starts));
         reader.rest.length > 0 && !reader.failed;) {
        struct start start;

        get_start(&reader, &start);
        if (hosts_have(start.newcomers, members_find(&start.charter.members, member->public_key)))
            address_parse(start.whereabouts.text, &member->address);
    }
    buffer_free(&starts);
}

/* What this host's own operator has said comes first. With no address, a peer can still call. */
static void find_address(const struct table *table, struct member *member)
{
    const struct address *known = cluster_address(&table->introduced, member->public_key);

    if (!known)
        known = config_address(table->config, member->public_key);
    if (known)
        member->address = *known;
    else
        find_in_starts(table, member);
}

static bool has_same_addresses(const struct cluster *a, const struct cluster *b)
{
    FOR_EACH_HOST (host, a->hosts)
        if (strcmp(a->members[host].address.text, b->members[host].address.text) != 0)
            return false;
    return true;
}

void peers_follow(struct table *table, const struct ledger_standing *standing, bool seeks_anew)
{
    const struct lineup *present = roster_now(&table->roster);
    struct members known = members_of(&present->linked);
    unsigned hosts = standing->members.hosts | standing->linked.hosts;
    bool has_changed = hosts != present->hosts || members_differ(&known, &standing->linked);

    if (!has_changed && !seeks_anew)
        return;

    struct cluster linked = {standing->linked.hosts};
    FOR_EACH_HOST (host, linked.hosts) {
        memcpy(linked.members[host].public_key, standing->linked.identities[host],
               PUBLIC_KEY_BYTES);
        find_address(table, &linked.members[host]);
    }
    if (!has_changed && has_same_addresses(&linked, &present->linked))
        return;
    roster_change(&table->roster, hosts, &linked);
    table->reachable &= members_shared(&known, &standing->linked);
    if (table->transport.regroup)
        table->transport.regroup(table->transport.context);
}

void table_introduce(struct table *table, const struct cluster *cluster)
{
    pthread_mutex_lock(&table->lock);
    table->introduced = *cluster;
    pthread_mutex_unlock(&table->lock);
}
