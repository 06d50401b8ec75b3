/* The commands that talk to the running daemon. */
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

static symphony_status print_answer(struct span reply)
{
    struct reader reader = reader_of(reply);
    symphony_status status = get_outcome(&reader);

    if (reader.failed)
        return fail(SYMPHONY_E_UNAVAILABLE, "the daemon's answer is malformed");
    fwrite(reader.rest.bytes, 1, reader.rest.length, stdout);
    return status;
}

symphony_status ask_daemon(const struct config *config, const char *request)
{
    struct span word = span_of_text(request);
    nng_socket socket;
    nng_msg *reply = NULL;

    TRY(socket_dial(config, SOCKET_REQUESTS, &socket));
    nng_socket_set_ms(socket, NNG_OPT_SENDTIMEO, patience_ms(config));
    nng_socket_set_ms(socket, NNG_OPT_RECVTIMEO, patience_ms(config));

    int error = nng_send(socket, (void *)word.bytes, word.length, 0);
    if (error == 0)
        error = nng_recvmsg(socket, &reply, 0);
    nng_close(socket);
    if (error != 0)
        return fail(SYMPHONY_E_UNAVAILABLE, "the daemon did not answer: %s", nng_strerror(error));

    symphony_status status = print_answer((struct span){nng_msg_body(reply), nng_msg_len(reply)});
    nng_msg_free(reply);
    return status;
}

static symphony_status ask(const struct invocation *call, const char *request)
{
    struct config config;

    TRY(config_parse(config_path(call), &config));
    return ask_daemon(&config, request);
}

symphony_status run_host_status(const struct invocation *call)
{
    struct config config;

    if (config_parse(config_path(call), &config) != SYMPHONY_OK)
        return fail(SYMPHONY_E_CONFIG, "%s; mpcd would not start with this file", failure_text());
    return ask_daemon(&config, "status");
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

symphony_status run_sequencer(const struct invocation *call)
{
    char request[sizeof "sequencer 0"];
    size_t keeper = 0;

    TRY(option_number(call, OPTION_KEEPER, 0, MAX_HOSTS - 1, &keeper));
    snprintf(request, sizeof request, "sequencer %c", (char)('0' + keeper));
    return ask(call, request);
}

symphony_status run_audit_watch(const struct invocation *call)
{
    struct config config;
    nng_socket socket;

    TRY(config_parse(config_path(call), &config));
    TRY(socket_dial(&config, SOCKET_AUDIT, &socket));
    for (nng_msg *lines = NULL; fflush(stdout) == 0 && nng_recvmsg(socket, &lines, 0) == 0;
         nng_msg_free(lines))
        fwrite(nng_msg_body(lines), 1, nng_msg_len(lines), stdout);
    return fail(SYMPHONY_E_SYSTEM, "the live view has ended");
}
