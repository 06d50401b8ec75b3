/* mpcctl sequencer: one operator's consent to a new term, and what has come of it. */
#include <inttypes.h>
#include <string.h>

#include "mpcd/control/report.h"
#include "mpcd/etcd/client.h"
#include "mpcd/table/errands.h"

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

/* The line is on the disk before what it tells of can have any effect. */
static symphony_status put_on_record(struct host *host, const char *operation,
                                     const struct sequencing *sequencing, uint64_t term)
{
    char detail[MAX_AUDIT_DETAIL];

    if (sequencing->kind == SEQUENCER_ETCD)
        snprintf(detail, sizeof detail, "etcd:%.16s+term:%" PRIu64,
                 public_key_text(sequencing->place).hex, term);
    else
        snprintf(detail, sizeof detail, "keeper:%u+term:%" PRIu64, sequencing->keeper, term);
    TRY(audit_write(host->audit,
                    &(struct audit_record){.operation = operation, .count = 1, .detail = detail},
                    1));
    return audit_sync(host->audit);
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
                                 const struct sequencing *wanted, struct report *report)
{
    unsigned hosts = roster_now(daemon->host.roster)->hosts, have = hosts_count(table->consenting);
    unsigned keeper = wanted->keeper;

    if (have == 0 || have >= hosts_quorum(hosts)) {
        report_say(report,
                   "Enough operators have consented, but the term has not started yet. See `mpcctl "
                   "status`.\n");
        return;
    }
    report_say(report, "So far the consent of %s is known here. %u more must run ",
               hosts_text(table->consenting).text, hosts_quorum(hosts) - have);
    if (wanted->kind == SEQUENCER_ETCD) {
        report_say(report, "`mpcctl sequencer --etcd`, for the same etcd.\n");
        return;
    }
    report_say(report, "`mpcctl sequencer --keeper %u`.\n", keeper);
    if (!hosts_have(table_reachable(daemon->host.table), keeper))
        report_say(report, "Party %u cannot be reached, and changes need their keeper.\n", keeper);
    else if (keeper == table->standing.keeper && table->obstacle == REASON_NONE)
        report_say(
            report,
            "Party %u is the keeper already, so this only begins a new term, as after a restore.\n",
            keeper);
}

static void report_outcome(const struct ledger_status *table, bool started, struct report *report)
{
    report_join(report, json_pack("{sb so so}", "started", started, "term",
                                  json_count(table->standing.term), "consent",
                                  json_hosts(table->consenting)));
    report_join(report, sequencer_json(&table->standing));
}

static symphony_status consent(struct daemon *daemon, uint64_t term,
                               const struct sequencing *wanted, struct report *report)
{
    struct host *host = &daemon->host;
    struct ledger_status table;

    TRY(put_on_record(host, "sequencer", wanted, term));

    symphony_status status = ledger_consent(table_enter(host->table), wanted);
    table_leave(host->table);
    TRY(status);
    await_term(daemon, term, &table);
    report_outcome(&table, table.standing.term != term, report);
    if (table.standing.term == term)
        print_what_is_needed(daemon, &table, wanted, report);
    else if (table.standing.sequencing.kind == SEQUENCER_ETCD)
        report_say(report, "Term %" PRIu64 " has started, and etcd is its sequencer.\n",
                   table.standing.term);
    else
        report_say(report, "Term %" PRIu64 " has started, and party %u is its keeper.\n",
                   table.standing.term, table.standing.keeper);
    return SYMPHONY_OK;
}

symphony_status consent_to_keeper(struct daemon *daemon, unsigned keeper, struct report *report)
{
    struct ledger_status table;

    table_status(daemon->host.table, &table);
    TRY(check_keeper(daemon, &table, keeper));
    return consent(daemon, table.standing.term, &(struct sequencing){.keeper = keeper}, report);
}

/* ---- etcd ---- */

static symphony_status find_place(struct span access, uint8_t place[DIGEST_BYTES],
                                  struct report *report)
{
    struct etcd_client *client = NULL;
    struct etcd_survey survey;

    TRY(etcd_open(access, &client));

    symphony_status status = etcd_survey(client, &survey);
    etcd_close(client);
    TRY(status);
    memcpy(place, survey.place, DIGEST_BYTES);
    if (survey.absent[0])
        report_say(report, "Not all members could be tried: %s.\n", survey.absent);
    return SYMPHONY_OK;
}

static bool is_stored(struct table *table, const uint8_t place[DIGEST_BYTES], struct span access)
{
    struct buffer stored = {0};
    bool same = table_get_access(table, place, &stored) == SYMPHONY_OK &&
                span_equal(buffer_span(&stored), access);

    buffer_free(&stored);
    return same;
}

/* A newcomer, a latecomer or a new password is no reason for a new term. */
symphony_status consent_to_etcd(struct daemon *daemon, struct span access, struct report *report)
{
    struct sequencing wanted = {SEQUENCER_ETCD};
    struct host *host = &daemon->host;
    struct ledger_status table;

    TRY(find_place(access, wanted.place, report));
    table_status(host->table, &table);

    const struct ledger_standing *standing = &table.standing;
    bool is_new = !is_stored(host->table, wanted.place, access);
    if (is_new) {
        TRY(put_on_record(host, "etcd-access", &wanted, standing->term));
        TRY(table_put_access(host->table, wanted.place, access));
    }
    if (standing->founded && !(is_new && digest_equal(wanted.place, standing->sequencing.place))) {
        wanted.keeper = (unsigned)__builtin_ctz(standing->members.hosts);
        return consent(daemon, standing->term, &wanted, report);
    }
    report_outcome(&table, false, report);
    report_say(
        report, "%s\n",
        standing->founded
            ? "That etcd is the sequencer already, and this host now uses these settings. To "
              "consent to a new term, run the same again."
            : "This host has no table yet. It will use these settings if its cluster has that "
              "etcd.");
    return SYMPHONY_OK;
}
