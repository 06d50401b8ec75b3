/* The commands that talk to the running daemon. */
#include <string.h>

#include "mpcd/access/policy_summary.h"
#include "mpcd/control/socket.h"
#include "mpcd/mpcctl/mpcctl.h"
#include "proto/message.h"

#define PATIENCE_MS 2000

/* For a status the daemon may wait for each peer twice: in a look that has begun, and in ours. */
static int patience_ms(const struct config *config)
{
    return PATIENCE_MS + 2 * SUMMARY_PATIENCE_MS * ((int)hosts_count(config->cluster.hosts) - 1);
}

static symphony_status take_answer(struct span reply, struct report *report)
{
    struct reader reader = reader_of(reply);
    symphony_status status = get_outcome(&reader);

    if (reader.failed)
        return fail(SYMPHONY_E_UNAVAILABLE, "the daemon's answer is malformed");
    if (reader.rest.length == 0)
        return status;

    const char *told = (const char *)reader.rest.bytes;
    report_say(report, "%.*s", (int)reader.rest.length, told);
    if (report->as_json)
        report_join(report, json_loadb(told, reader.rest.length, 0, NULL));
    return status;
}

static symphony_status exchange(const struct config *config, struct span word, int longer_ms,
                                struct report *report)
{
    nng_socket socket;
    nng_msg *reply = NULL;

    TRY(socket_dial(config, SOCKET_REQUESTS, &socket));
    nng_socket_set_ms(socket, NNG_OPT_SENDTIMEO, patience_ms(config));
    nng_socket_set_ms(socket, NNG_OPT_RECVTIMEO, patience_ms(config) + longer_ms);

    int error = nng_send(socket, (void *)word.bytes, word.length, 0);
    if (error == 0)
        error = nng_recvmsg(socket, &reply, 0);
    nng_close(socket);
    if (error != 0)
        return fail(SYMPHONY_E_UNAVAILABLE, "the daemon did not answer: %s", nng_strerror(error));

    symphony_status status =
        take_answer((struct span){nng_msg_body(reply), nng_msg_len(reply)}, report);
    nng_msg_free(reply);
    return status;
}

symphony_status ask_patiently(const struct config *config, const char *request, struct span operand,
                              int longer_ms, struct report *report)
{
    struct buffer words = {0};

    if (report->as_json)
        put_bytes(&words, AS_JSON, strlen(AS_JSON));
    put_bytes(&words, request, strlen(request));
    if (operand.length > 0)
        put_u8(&words, ' ');
    put_bytes(&words, operand.bytes, operand.length);

    symphony_status status =
        words.failed ? out_of_memory() : exchange(config, buffer_span(&words), longer_ms, report);
    buffer_free(&words);
    return status;
}

symphony_status ask_with_operand(const struct config *config, const char *request,
                                 struct span operand, struct report *report)
{
    return ask_patiently(config, request, operand, 0, report);
}

symphony_status ask_for_report(const struct config *config, const char *request,
                               struct report *report)
{
    return ask_with_operand(config, request, span_of_text(""), report);
}

symphony_status ask_daemon(const struct config *config, const char *request)
{
    return ask_for_report(config, request, &(struct report){0});
}

static symphony_status ask(const struct invocation *call, const char *request)
{
    struct config config;

    TRY(config_parse(config_path(call), &config));
    return ask_for_report(&config, request, call->report);
}

symphony_status run_host_status(const struct invocation *call)
{
    struct config config;

    if (config_parse(config_path(call), &config) != SYMPHONY_OK)
        return fail(SYMPHONY_E_CONFIG, "%s; mpcd would not start with this file", failure_text());
    return ask_for_report(&config, "status", call->report);
}

symphony_status run_reload(const struct invocation *call)
{
    return ask(call, "reload");
}

symphony_status run_alarms(const struct invocation *call)
{
    return ask(call, "alarms");
}

symphony_status run_clear_alarms(const struct invocation *call)
{
    return ask(call, "clear-alarms");
}

symphony_status run_clear_log_warning(const struct invocation *call)
{
    return ask(call, "clear-log-warning");
}

symphony_status run_unlock_pins(const struct invocation *call)
{
    return ask(call, "unlock-pins");
}
