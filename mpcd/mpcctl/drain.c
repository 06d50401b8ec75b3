/* mpcctl drain and mpcctl resume. The daemon goes on with a drain if the command is interrupted. */
#include "mpcd/control/socket.h"
#include "mpcd/mpcctl/mpcctl.h"

#define POLL_MS 50

symphony_status run_drain(const struct invocation *call)
{
    struct config config;

    TRY(config_parse(config_path(call), &config));
    TRY(ask_daemon(&config, call->options[OPTION_FORCE] ? "force-drain" : "drain"));
    while (ask_daemon(&config, "drained") == E_NOT_YET)
        sleep_ms(POLL_MS);
    return ask_for_report(&config, "drained", call->report);
}

symphony_status run_resume(const struct invocation *call)
{
    struct config config;

    TRY(config_parse(config_path(call), &config));
    return ask_for_report(&config, "resume", call->report);
}
