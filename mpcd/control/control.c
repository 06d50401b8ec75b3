/* What the control socket is asked, and the live view of the audit log. */
#include "mpcd/control/control.h"

#include <stdlib.h>
#include <string.h>

#include "mpcd/access/audit_note.h"
#include "mpcd/access/tries.h"
#include "mpcd/base/log.h"
#include "mpcd/control/findings.h"
#include "mpcd/control/socket.h"

#define SEQUENCER "sequencer " /* and the keeper's number */

struct control {
    struct daemon *daemon;
    nng_socket requests, audit;
    atomic_int watchers;
};

symphony_status reload_policy(struct daemon *daemon)
{
    struct host *host = &daemon->host;

    if (policy_reload(host->policy, daemon->config.policy) != SYMPHONY_OK) {
        describe_failure("%s; the policy from before still holds", failure_text());
        log_line("%s", failure_text());
        return SYMPHONY_E_CONFIG;
    }
    log_line("the policy is reloaded");
    audit_event(host->audit, "reload", 1);
    findings_policy_changed(daemon);
    return SYMPHONY_OK;
}

static symphony_status report(struct daemon *daemon, FILE *out)
{
    symphony_status status = print_status(daemon, out);
    char cause[FAILURE_TEXT_BYTES];

    snprintf(cause, sizeof cause, "%s", failure_text());
    print_findings(daemon, out);
    return status == SYMPHONY_OK ? status : fail(status, "%s", cause);
}

static symphony_status reload(struct daemon *daemon, FILE *out)
{
    (void)out;
    return reload_policy(daemon);
}

static symphony_status list_alarms(struct daemon *daemon, FILE *out)
{
    return alarms_print(&daemon->host.alarms, out);
}

static symphony_status clear_alarms(struct daemon *daemon, FILE *out)
{
    struct host *host = &daemon->host;

    TRY(alarms_print(&host->alarms, out));
    TRY(audit_event(host->audit, "clear-alarms", alarms_count(&host->alarms)));
    return alarms_clear(&host->alarms);
}

static symphony_status unlock_pins(struct daemon *daemon, FILE *out)
{
    (void)out;
    TRY(audit_event(daemon->host.audit, "unlock-pins", 1));
    return tries_forget(daemon->host.store.database, NULL);
}

static symphony_status clear_log_warning(struct daemon *daemon, FILE *out)
{
    struct audit *audit = daemon->host.audit;

    (void)out;
    TRY(audit_event(audit, "clear-log-warning", audit_totals(audit).losses));
    audit_clear_losses(audit);
    return SYMPHONY_OK;
}

static symphony_status take_notes(struct daemon *daemon, FILE *out)
{
    (void)out;
    return audit_take_notes(daemon->host.audit, daemon->config.audit);
}

static symphony_status obey(struct daemon *daemon, struct span request, FILE *out)
{
    static const struct {
        const char *word;
        symphony_status (*run)(struct daemon *daemon, FILE *out);
    } requests[] = {
        {"status", report},
        {"reload", reload},
        {"alarms", list_alarms},
        {"clear-alarms", clear_alarms},
        {"unlock-pins", unlock_pins},
        {"take-notes", take_notes},
        {"clear-log-warning", clear_log_warning},
    };

    struct reader reader = reader_of(request);
    if (span_equal(get_span(&reader, strlen(SEQUENCER)), span_of_text(SEQUENCER)) &&
        reader.rest.length == 1)
        return consent_to_keeper(daemon, (unsigned)(get_u8(&reader) - '0'), out);
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        if (span_equal(request, span_of_text(requests[i].word)))
            return requests[i].run(daemon, out);
    return fail(SYMPHONY_E_USAGE, "the running mpcd is older than this mpcctl: restart it");
}

static void answer(struct control *control, struct span request)
{
    struct buffer reply = {0};
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);

    put_outcome(&reply, out ? obey(control->daemon, request, out) : out_of_memory());
    if (out && fclose(out) == 0)
        put_bytes(&reply, text, length);
    nng_send(control->requests, reply.bytes, reply.length, 0);
    buffer_free(&reply);
    free(text);
}

static void *serve_control(void *argument)
{
    struct control *control = argument;

    for (;;) {
        uint8_t request[32];
        size_t length = sizeof request;

        if (nng_recv(control->requests, request, &length, 0) == 0)
            answer(control, (struct span){request, min_size(length, sizeof request)});
    }
    return NULL;
}

static void count_watchers(nng_pipe pipe, nng_pipe_ev event, void *argument)
{
    (void)pipe;
    ((struct control *)argument)->watchers += event == NNG_PIPE_EV_ADD_POST ? 1 : -1;
}

static void publish(void *context, struct span lines)
{
    struct control *control = context;

    if (control->watchers != 0)
        nng_send(control->audit, (void *)lines.bytes, lines.length, NNG_FLAG_NONBLOCK);
}

symphony_status control_start(struct daemon *daemon)
{
    static struct control control;

    control.daemon = daemon;
    TRY(socket_listen(&daemon->config, SOCKET_AUDIT, &control.audit));
    nng_pipe_notify(control.audit, NNG_PIPE_EV_ADD_POST, count_watchers, &control);
    nng_pipe_notify(control.audit, NNG_PIPE_EV_REM_POST, count_watchers, &control);
    audit_listen(daemon->host.audit, publish, &control);
    TRY(socket_listen(&daemon->config, SOCKET_REQUESTS, &control.requests));

    /* Only now: whoever leaves a note after this finds the socket. */
    take_notes(daemon, NULL);
    TRY(findings_start(daemon));
    return start_thread(serve_control, &control, "mpcd-control");
}
