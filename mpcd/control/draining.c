/* mpcctl drain and mpcctl resume. None of it waits for work, so the socket stays free for others.
 */
#include "mpcd/control/control.h"
#include "mpcd/control/socket.h"
#include "mpcd/daemon/drain.h"

symphony_status begin_drain(struct daemon *daemon, struct report *report)
{
    (void)report;
    return drain_begin(daemon, DRAIN_IF_SPARE);
}

symphony_status force_drain(struct daemon *daemon, struct report *report)
{
    (void)report;
    return drain_begin(daemon, DRAIN_FORCED);
}

static void report_leftovers(const struct drain_progress *progress, struct report *report)
{
    if (progress->streams > 0)
        report_say(report,
                   "Streams whose IV the cluster chose are still open after drain_seconds: %zu. "
                   "They fail when this host stops.\n",
                   progress->streams);
    if (progress->owed > 0)
        report_say(report, "Connections still wait for results after drain_seconds: %zu.\n",
                   progress->owed);
    if (progress->keeps)
        report_say(report, "This host is still the keeper, so changes stop when it does.\n");
    report_join(report, json_pack("{so so sb}", "open_streams", json_count(progress->streams),
                                  "waiting_connections", json_count(progress->owed), "is_keeper",
                                  progress->keeps));
}

symphony_status report_drained(struct daemon *daemon, struct report *report)
{
    struct drain_progress progress = drain_progress(daemon);

    if (!daemon->drain.draining)
        return fail(SYMPHONY_E_UNAVAILABLE, "the drain was ended by a restart or `mpcctl resume`");
    if (!progress.over)
        return fail(E_NOT_YET, "the drain has begun anew");
    report_leftovers(&progress, report);
    if (progress.keeps && progress.kind == DRAIN_IF_SPARE)
        return fail(SYMPHONY_E_UNAVAILABLE,
                    "no other host has become the keeper: see `mpcctl status`, and then drain "
                    "again or run `mpcctl resume`");
    report_say(report, "Party %u is drained, and may be stopped.\n", daemon->host.number);
    return SYMPHONY_OK;
}

symphony_status resume_service(struct daemon *daemon, struct report *report)
{
    TRY(drain_resume(daemon));
    report_say(report, "Party %u takes new work.\n", daemon->host.number);
    return SYMPHONY_OK;
}
