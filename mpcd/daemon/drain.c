#include "mpcd/daemon/drain.h"

#include "mpcd/base/log.h"
#include "mpcd/daemon/spare.h"

/* Long enough for a second term, if the first does not start. */
#define HANDOVER_MS 8000

static bool is_keeper_of_spares(const struct host *host, const struct ledger_standing *standing)
{
    return standing->founded && has_spare_host(host) && standing->keeper == host->number;
}

/* With another host down, no change could be made once this one has stopped, whoever keeps. */
static bool hears_all(struct host *host, const struct ledger_standing *standing)
{
    return !(standing->members.hosts & ~table_reachable(host->table));
}

static void hand_over(struct drain *drain, struct host *host)
{
    struct ledger_standing standing;

    table_standing(host->table, &standing);
    if (!is_keeper_of_spares(host, &standing) || !hears_all(host, &standing))
        return;

    symphony_status status = ledger_drain(table_enter(host->table));
    table_leave(host->table);
    if (status == SYMPHONY_OK)
        drain->keeper_deadline = clock_ms() + HANDOVER_MS;
    else
        log_line("cannot hand the keeper's office on: %s", failure_text());
}

static void turn_away(struct drain *drain, struct host *host, enum drain_kind kind)
{
    int64_t now = clock_ms(), patience = (int64_t)host->config->drain_seconds * 1000;

    if (!drain->draining)
        streams_find_abandoned(&drain->streams, host->leases, now - patience);
    if (!drain->draining || kind != DRAIN_TO_STOP)
        drain->deadline = now + patience;
    drain->kind = kind;
    drain->draining = true;
}

/* A full disk must not keep a host from stopping in good order, so a failure is only logged. */
static void record(struct host *host, enum drain_kind kind)
{
    static const char *const details[] = {[DRAIN_FORCED] = "forced", [DRAIN_TO_STOP] = "stopping"};
    struct audit_record line = {.operation = "drain", .count = 1, .detail = details[kind]};

    if (audit_write(host->audit, &line, 1) != SYMPHONY_OK)
        log_line("%s", failure_text());
    log_line("draining");
}

static symphony_status check_not_stopping(const struct drain *drain)
{
    return drain->kind == DRAIN_TO_STOP ? fail(SYMPHONY_E_UNAVAILABLE, "the daemon is stopping")
                                        : SYMPHONY_OK;
}

static symphony_status begin(struct daemon *daemon, enum drain_kind kind)
{
    TRY(check_not_stopping(&daemon->drain));
    if (kind == DRAIN_IF_SPARE)
        TRY(spare_ask_peers(daemon));
    record(&daemon->host, kind);
    turn_away(&daemon->drain, &daemon->host, kind);
    hand_over(&daemon->drain, &daemon->host);
    return SYMPHONY_OK;
}

symphony_status drain_begin(struct daemon *daemon, enum drain_kind kind)
{
    struct drain *drain = &daemon->drain;

    pthread_mutex_lock(&drain->lock);

    symphony_status status = begin(daemon, kind);
    drain->asking = false;
    pthread_mutex_unlock(&drain->lock);
    return status;
}

symphony_status drain_resume(struct daemon *daemon)
{
    struct drain *drain = &daemon->drain;

    pthread_mutex_lock(&drain->lock);

    symphony_status status = check_not_stopping(drain);
    if (status == SYMPHONY_OK && atomic_exchange(&drain->draining, false)) {
        audit_event(daemon->host.audit, "resume", 1);
        log_line("serving again");
    }
    pthread_mutex_unlock(&drain->lock);
    return status;
}

/* The others may need this host's signature, until they have all begun the new term. */
static bool is_handing_over(struct host *host, const struct ledger_status *table)
{
    bool behind = is_keeper_of_spares(host, &table->standing);

    FOR_EACH_HOST (peer, table->standing.members.hosts)
        behind |= table->hosts[peer].term < table->standing.term;
    return behind && hears_all(host, &table->standing);
}

struct drain_progress drain_progress(struct daemon *daemon)
{
    struct drain *drain = &daemon->drain;
    struct ledger_status table;
    int64_t now = clock_ms();

    /* In this order, since a result that was owed may open a stream. */
    struct drain_progress progress = {.owed = drain->owed};
    progress.streams = streams_count(&drain->streams);

    table_status(daemon->host.table, &table);
    progress.keeps = is_keeper_of_spares(&daemon->host, &table.standing);
    pthread_mutex_lock(&drain->lock);
    progress.kind = drain->kind;
    progress.over = (now >= drain->deadline || progress.owed + progress.streams == 0) &&
                    (now >= drain->keeper_deadline || !is_handing_over(&daemon->host, &table));
    pthread_mutex_unlock(&drain->lock);
    return progress;
}
