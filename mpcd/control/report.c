/* How the daemon is, in words for its operator and in numbers for Prometheus. */
#include <inttypes.h>
#include <string.h>

#include "mpcd/access/pass.h"
#include "mpcd/access/tries.h"
#include "mpcd/control/control.h"
#include "mpcd/store/database_care.h"

symphony_status check_serving(struct daemon *daemon)
{
    struct health health;

    daemon_health(daemon, &health);
    TRY(alarms_allow_work(&daemon->host.alarms));
    if (daemon_is_stuck(daemon))
        return fail(SYMPHONY_E_UNAVAILABLE, "one of its threads is stuck; restart it");
    if (audit_totals(daemon->host.audit).failing)
        return fail(SYMPHONY_E_UNAVAILABLE, "it cannot write %s; make room", daemon->config.audit);
    TRY(database_condition(daemon->host.store.database));
    if (health.complaint[0])
        return fail(SYMPHONY_E_UNAVAILABLE, "%s", health.complaint);
    if (health.lanes_up < health.lanes)
        return fail(
            SYMPHONY_E_UNAVAILABLE, "it is not linked to both peers; ask the operator of %s",
            daemon->config.cluster.members[trio_neighbour(daemon->trio, daemon->party, PREVIOUS)]
                .name);
    return SYMPHONY_OK;
}

static void print_unmatched(struct daemon *daemon, uint64_t count, FILE *out)
{
    struct object_name names[MAX_NAMED];

    fprintf(out, "store        differs from the peers' on %" PRIu64 " objects\n", count);
    upkeep_unmatched_names(&daemon->upkeep, names);
    for (size_t i = 0; i < MAX_NAMED && names[i].text[0]; i++)
        fprintf(out, "differs      %s\n", names[i].text);
    if (count > MAX_NAMED)
        fprintf(out, "differs      and %" PRIu64 " more\n", count - MAX_NAMED);
}

static void print_locked_pin(void *out, const struct record *pin)
{
    bool of_user = strcmp(pin->object.name, pin_name(SYMPHONY_USER)) == 0;

    fprintf(out, "locked PIN   the %s's, of token %s\n", of_user ? "user" : "officer",
            pin->object.token);
}

static void count_record(void *count, const struct record *record)
{
    (void)record;
    ++*(uint64_t *)count;
}

static void print_store(struct daemon *daemon, const struct health *health, FILE *out)
{
    const struct database *database = daemon->host.store.database;

    if (database_is_damaged(database))
        fputs("store        damaged\n", out);
    else if (health->lanes_up < health->lanes || !(health->comparing || daemon->upkeep.compared))
        fputs("store        not compared with the peers'\n", out);
    else if (health->comparing)
        fputs("store        being compared with the peers'\n", out);
    else if (health->unmatched > 0)
        print_unmatched(daemon, health->unmatched, out);
    else
        fputs("store        in step with the peers'\n", out);
    if (!database_is_scrubbed(database))
        fputs("old shares   may be in the store's files, while another process reads them\n", out);
    fprintf(out, "repaired     %" PRIu64 " objects since the start\n",
            (uint64_t)daemon->upkeep.repaired);
}

symphony_status print_status(struct daemon *daemon, FILE *out)
{
    struct audit_head head = audit_totals(daemon->host.audit).head;
    struct health health;
    struct census census;

    daemon_health(daemon, &health);
    fprintf(out, "party        %u, mpcd %s, %s, %s\n", daemon->host.number, health.version,
            health.kernel, health.io);
    fprintf(out, "fingerprint  %s\n", cluster_fingerprint(&daemon->config.cluster).text);
    fprintf(out, "lanes        %u of %u up, %.2f ms to the next party and back\n", health.lanes_up,
            health.lanes, health.round_trip_us / 1e3);
    fprintf(out, "alarms       %" PRIu32 "\n", health.alarms);
    fprintf(out, "audit log    %" PRIu64 " lines, chain %s\n", head.number,
            public_key_text(head.chain).hex);
    print_store(daemon, &health, out);
    if (database_is_damaged(daemon->host.store.database))
        return check_serving(daemon);
    TRY(store_census(daemon->host.store.database, &census));
    fprintf(out, "objects      %" PRIu64 ", and %" PRIu64 " deleted\nepoch        %s\n",
            census.objects[OBJECT_LIVE], census.objects[OBJECT_DELETED], census.epoch);
    TRY(tries_visit_locked(&daemon->host.store, print_locked_pin, out));
    return check_serving(daemon);
}

void print_metrics(struct daemon *daemon, FILE *out)
{
    struct audit_totals totals = audit_totals(daemon->host.audit);
    struct health health;
    uint64_t objects = 0, locked_pins = 0;

    daemon_health(daemon, &health);
    store_count(&daemon->host.store, &objects);
    tries_visit_locked(&daemon->host.store, count_record, &locked_pins);

    const struct {
        const char *name, *type, *help;
        double value;
    } metrics[] = {
        {"serving", "gauge", "1 if /health says ok.", check_serving(daemon) == SYMPHONY_OK},
        {"lanes", "gauge", "Lanes in all.", health.lanes},
        {"lanes_up", "gauge", "Lanes that are linked to both peers.", health.lanes_up},
        {"alarms", "gauge", "Failed checks that are not cleared. Three halt the daemon.",
         health.alarms},
        {"connections", "gauge", "Open connections.", (double)daemon->connections},
        {"round_trip_seconds", "gauge", "To the next party and back, when last idle.",
         health.round_trip_us / 1e6},
        {"objects", "gauge", "Stored keys and PINs, deleted ones included.", (double)objects},
        {"unmatched_objects", "gauge", "Objects on which the stores differ beyond repair.",
         (double)health.unmatched},
        {"locked_pins", "gauge", "PINs that were wrong too often in a row.", (double)locked_pins},
        {"repaired_objects_total", "counter", "Objects that the peers gave this store.",
         (double)daemon->upkeep.repaired},
        {"given_shares_total", "counter", "Shares sent to a peer that lacked them.",
         (double)daemon->upkeep.given},
        {"served_requests_total", "counter", "Requests that got a result.", (double)totals.served},
        {"refused_requests_total", "counter", "Requests that a batch refused.",
         (double)totals.refused},
        {"operations_total", "counter", "Messages, and steps of long ones.",
         (double)totals.operations},
        {"data_bytes_total", "counter", "The size of the requests that were served.",
         (double)totals.bytes},
        {"batches_total", "counter", "Batches.", (double)health.batches},
        {"rounds_total", "counter", "Rounds of those batches.", (double)health.rounds},
        {"peer_bytes_total", "counter", "Bytes sent to the peers in them.",
         (double)health.bytes_sent},
    };
    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        fprintf(out,
                "# HELP symphony_%1$s %2$s\n# TYPE symphony_%1$s %3$s\nsymphony_%1$s %4$.15g\n",
                metrics[i].name, metrics[i].help, metrics[i].type, metrics[i].value);
}
