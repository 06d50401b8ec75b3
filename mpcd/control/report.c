/* How the daemon is, in words for its operator. */
#include "mpcd/control/report.h"

#include <inttypes.h>
#include <string.h>

#include "mpcd/access/login.h"
#include "mpcd/access/tries.h"
#include "mpcd/store/census.h"
#include "mpcd/store/database_care.h"

/* With three hosts the lanes are always wanted, so they show what is wrong. */
static symphony_status check_lanes(const struct config *config, const struct health *health)
{
    struct trio trio = trio_of(health->hosts);

    if (health->complaint[0])
        return fail(SYMPHONY_E_UNAVAILABLE, "%s", health->complaint);
    if (health->trios[trio_number(trio)].lanes_up >= health->lanes)
        return SYMPHONY_OK;
    return fail(
        SYMPHONY_E_UNAVAILABLE, "it is not linked to both peers; ask the operator of %s",
        config->cluster.members[trio_neighbour(trio, trio_party(trio, config->host), PREVIOUS)]
            .name);
}

static symphony_status check_trios(const struct health *health)
{
    for (unsigned number = 0; number < MAX_TRIOS; number++)
        if (trio_is_open(health->trios[number].state))
            return SYMPHONY_OK;
    return fail(SYMPHONY_E_UNAVAILABLE, "it has no open trio without %s, which it cannot reach%s%s",
                hosts_text(health->hosts & ~health->reachable).text,
                health->complaint[0] ? ": " : "", health->complaint);
}

symphony_status check_serving(struct daemon *daemon)
{
    struct health health;

    daemon_health(daemon, &health);
    if (is_trio(health.hosts))
        TRY(alarms_allow_work(&daemon->host.alarms, trio_of(health.hosts)));
    if (health.halted)
        return fail(SYMPHONY_E_CHEATED, "it has closed all its trios after failed checks; its "
                                        "operator must find the cause and then run `mpcctl "
                                        "clear-alarms`");
    if (daemon_is_stuck(daemon))
        return fail(SYMPHONY_E_UNAVAILABLE, "one of its threads is stuck; restart it");
    if (audit_totals(daemon->host.audit).failing)
        return fail(SYMPHONY_E_UNAVAILABLE, "it cannot write %s; make room", daemon->config.audit);
    TRY(database_condition(daemon->host.store.database));
    TRY(is_trio(health.hosts) ? check_lanes(&daemon->config, &health) : check_trios(&health));
    if (health.no_table[0])
        return fail(SYMPHONY_E_UNAVAILABLE, "%s",
                    health.migration[0] ? health.migration : health.no_table);
    return SYMPHONY_OK;
}

uint64_t peer_lag(const struct ledger_status *table, unsigned host)
{
    uint64_t ours = table->standing.height;

    return table->hosts[host].heard && table->hosts[host].same_chain
               ? ours - min_size(ours, table->hosts[host].height)
               : 0;
}

static void print_locked_pin(void *out, const struct record *pin)
{
    bool of_user = strcmp(pin->object.name, pin_name(SYMPHONY_USER)) == 0;

    fprintf(out, "locked PIN   the %s's, of token %s\n", of_user ? "user" : "officer",
            pin->object.token);
}

static void print_lanes(const struct health *health, FILE *out)
{
    if (is_trio(health->hosts)) {
        fprintf(out, "lanes        %u of %u up, %.2f ms to the next party and back\n",
                health->lanes_up, health->lanes, health->round_trip_us / 1e3);
        return;
    }
    FOR_EACH_TRIO (hosts, health->hosts) {
        struct trio_health trio = health->trios[trio_number(trio_of(hosts))];

        if (trio.state != TRIO_ABSENT)
            fprintf(out, "trio         %s: %s, %u lanes up, %u alarms\n", hosts_text(hosts).text,
                    trio_state_name(trio.state), trio.lanes_up, trio.alarms);
    }
}

/* Of the peers that this host hears, those that say that they have its table. */
static unsigned peers_in_step(const struct ledger_status *table, unsigned peers)
{
    unsigned in_step = 0;

    FOR_EACH_HOST (host, peers)
        if (table->hosts[host].heard && table->hosts[host].same_chain &&
            table->hosts[host].term == table->standing.term &&
            table->hosts[host].height == table->standing.height)
            in_step |= host_bit(host);
    return in_step;
}

static void print_peer(struct mesh *mesh, const struct ledger_status *table, unsigned host,
                       bool reachable, FILE *out)
{
    uint64_t term = table->hosts[host].term, height = table->hosts[host].height;
    struct mesh_link_state link;

    mesh_link_state(mesh, host, &link);
    fprintf(out, "peer         party %u ", host);
    if (!reachable || !table->hosts[host].heard)
        fprintf(out, "is down, or cannot be reached%s%s\n", link.complaint[0] ? ": " : "",
                link.complaint);
    else if (!table->hosts[host].same_chain)
        fputs("does not have this table yet\n", out);
    else if (term != table->standing.term)
        fprintf(out, "is in term %" PRIu64 ", at height %" PRIu64 "\n", term, height);
    else if (height > table->standing.height)
        fprintf(out, "says that it is %" PRIu64 " blocks ahead\n", height - table->standing.height);
    else if (height < table->standing.height)
        fprintf(out, "is %" PRIu64 " blocks behind\n", peer_lag(table, host));
    else
        fputs("is in step\n", out);
}

static void print_table(struct daemon *daemon, const struct health *health,
                        const struct ledger_status *table, FILE *out)
{
    char root[EPOCH_DIGITS + 1];

    sodium_bin2hex(root, sizeof root, table->root, EPOCH_DIGITS / 2);
    if (health->migration[0])
        fprintf(out, "migration    %s\n", health->migration);
    if (!table->standing.founded) {
        fputs("table        none yet\n", out);
        return;
    }
    fprintf(out, "table        term %" PRIu64 ", height %" PRIu64 ", root %s\n",
            table->standing.term, table->standing.height, root);
    fprintf(out, "keeper       party %u\n", table->standing.keeper);
    FOR_EACH_HOST (host, health->hosts & ~host_bit(daemon->config.host))
        print_peer(daemon->mesh, table, host, hosts_have(health->reachable, host), out);
    if (health->changes_stopped[0])
        fprintf(out, "changes      stopped: %s\n", health->changes_stopped);
    else
        fputs("changes      go on\n", out);
    if (table->consenting != 0)
        fprintf(out, "consent      to a new term, from %s\n", hosts_text(table->consenting).text);
    if (health->with_old_seeds != 0)
        fprintf(out, "old seeds    may still be at %s\n", hosts_text(health->with_old_seeds).text);
}

static void print_store(struct daemon *daemon, const struct health *health,
                        const struct ledger_status *table, FILE *out)
{
    const struct database *database = daemon->host.store.database;
    unsigned peers = health->reachable & ~host_bit(daemon->config.host);

    if (database_is_damaged(database))
        fputs("store        damaged\n", out);
    else if (hosts_count(peers) < SIDES)
        fputs("store        not compared with the peers'\n", out);
    else if (health->comparing || health->no_table[0] || health->migration[0] ||
             peers_in_step(table, peers) != peers)
        fputs("store        being compared with the peers'\n", out);
    else
        fputs("store        in step with the peers'\n", out);
    if (!database_is_scrubbed(database))
        fputs("old shares   may be in the store's files, while another process reads them\n", out);
    fprintf(out, "repaired     %" PRIu64 " objects since the start\n",
            table_repairs(daemon->host.table));
}

symphony_status print_status(struct daemon *daemon, FILE *out)
{
    struct audit_head head = audit_totals(daemon->host.audit).head;
    struct store *store = &daemon->host.store;
    struct ledger_status table;
    struct health health;
    struct census census;

    daemon_health(daemon, &health);
    table_status(daemon->host.table, &table);
    fprintf(out, "party        %u, mpcd %s, %s, %s\n", daemon->config.host, health.version,
            health.kernel, health.io);
    fprintf(out, "fingerprint  %s\n", cluster_fingerprint(&daemon->config.cluster).text);
    print_lanes(&health, out);
    fprintf(out, "alarms       %" PRIu32 "\n", health.alarms);
    fprintf(out, "audit log    %" PRIu64 " lines, chain %s\n", head.number,
            public_key_text(head.chain).hex);
    print_table(daemon, &health, &table, out);
    print_store(daemon, &health, &table, out);

    /* Before a migration the table is empty, which must not look like a loss of keys. */
    if (database_is_damaged(store->database) || health.migration[0])
        return check_serving(daemon);
    TRY(store_census(store->database, &store->key, &census));
    fprintf(out, "objects      %" PRIu64 ", and %" PRIu64 " deleted\nepoch        %s\n",
            census.objects[OBJECT_LIVE], census.objects[OBJECT_DELETED], census.epoch);
    TRY(tries_visit_locked(store, print_locked_pin, out));
    return check_serving(daemon);
}
