/* mpcctl sequencer: one operator's consent to a new term, and what has come of it. */
#include <inttypes.h>

#include "mpcd/control/control.h"

#define TERM_PATIENCE_MS 5000
#define POLL_MS 20

static symphony_status check_keeper(struct daemon *daemon, const struct ledger_status *table,
                                    unsigned keeper)
{
    unsigned hosts = roster_now(daemon->host.roster)->hosts;

    if (!hosts_have(hosts, keeper))
        return fail(SYMPHONY_E_USAGE, "--keeper: the cluster has %s, and no party %u",
                    hosts_text(hosts).text, keeper);
    if (!table->standing.founded)
        return fail(SYMPHONY_E_UNAVAILABLE, "this host has no table yet: %s", table->text);
    return SYMPHONY_OK;
}

/* The consent is on record before it can have any effect. */
static symphony_status consent(struct daemon *daemon, uint64_t term, unsigned keeper)
{
    struct host *host = &daemon->host;
    char detail[MAX_AUDIT_DETAIL];

    snprintf(detail, sizeof detail, "keeper:%u+term:%" PRIu64, keeper, term);
    TRY(audit_write(host->audit,
                    &(struct audit_record){.operation = "sequencer", .count = 1, .detail = detail},
                    1));
    TRY(audit_sync(host->audit));

    symphony_status status =
        ledger_consent(table_enter(host->table), &(struct sequencing){.keeper = keeper});
    table_leave(host->table);
    return status;
}

/* Once a quorum has consented, the term takes a few messages to start. */
static void await_term(struct daemon *daemon, uint64_t term, struct ledger_status *table)
{
    unsigned quorum = hosts_quorum(roster_now(daemon->host.roster)->hosts);

    for (int64_t deadline = clock_ms() + TERM_PATIENCE_MS;; sleep_ms(POLL_MS)) {
        table_status(daemon->host.table, table);
        if (table->standing.term != term || clock_ms() > deadline ||
            (table->consenting != 0 && hosts_count(table->consenting) < quorum))
            return;
    }
}

static void print_what_is_needed(struct daemon *daemon, const struct ledger_status *table,
                                 unsigned keeper, struct report *report)
{
    unsigned hosts = roster_now(daemon->host.roster)->hosts, have = hosts_count(table->consenting);

    if (have == 0 || have >= hosts_quorum(hosts)) {
        report_say(report,
                   "Enough operators have consented, but the term has not started yet. See `mpcctl "
                   "status`.\n");
        return;
    }
    report_say(
        report,
        "So far the consent of %s is known here. %u more must run `mpcctl sequencer --keeper "
        "%u`.\n",
        hosts_text(table->consenting).text, hosts_quorum(hosts) - have, keeper);
    if (!hosts_have(table_reachable(daemon->host.table), keeper))
        report_say(report, "Party %u cannot be reached, and changes need their keeper.\n", keeper);
    else if (keeper == table->standing.keeper && table->obstacle == REASON_NONE)
        report_say(
            report,
            "Party %u is the keeper already, so this only begins a new term, as after a restore.\n",
            keeper);
}

symphony_status consent_to_keeper(struct daemon *daemon, unsigned keeper, struct report *report)
{
    struct ledger_status table;

    table_status(daemon->host.table, &table);
    TRY(check_keeper(daemon, &table, keeper));

    uint64_t term = table.standing.term;
    TRY(consent(daemon, term, keeper));
    await_term(daemon, term, &table);
    report_join(report, json_pack("{sb so si so}", "started", table.standing.term != term, "term",
                                  json_count(table.standing.term), "keeper", table.standing.keeper,
                                  "consent", json_hosts(table.consenting)));
    if (table.standing.term == term)
        print_what_is_needed(daemon, &table, keeper, report);
    else
        report_say(report, "Term %" PRIu64 " has started, and party %u is its keeper.\n",
                   table.standing.term, table.standing.keeper);
    return SYMPHONY_OK;
}
