/* symphony status */
#include <inttypes.h>
#include <stdio.h>

#include "cli/cli.h"
#include "cli/json.h"
#include "proto/trio.h"

/* Asks one party. A failure says why it cannot serve, and `state` says it in a word. */
static symphony_status examine(symphony_client *client, unsigned host,
                               symphony_party_status *status, const char **state)
{
    symphony_status reached = symphony_get_party_status(client, host, status);

    *state = reached == SYMPHONY_E_DENIED ? "refusing" : "down";
    TRY(reached);
    *state = "halted";
    if (status->halted)
        return fail(SYMPHONY_E_CHEATED,
                    "party %u (%s) has halted after failed checks; see `mpcctl alarms` there", host,
                    status->address);
    *state = "waiting";
    if (status->lanes_up < status->lanes)
        return fail(SYMPHONY_E_UNAVAILABLE,
                    "party %u (%s) is not linked to both peers; see its log", host,
                    status->address);
    *state = "up";
    return SYMPHONY_OK;
}

static json_t *party_json(unsigned host, const symphony_party_status *status, const char *state,
                          const char *error)
{
    json_t *item = json_pack("{si so ss}", "party", (int)host, "address",
                             json_text(status->address), "state", state);

    if (status->lanes > 0)
        item = json_joined(
            item,
            json_pack("{sI sI sI sI so so so}", "lanes", (json_int_t)status->lanes, "lanes_up",
                      (json_int_t)status->lanes_up, "alarms", (json_int_t)status->alarms, "batches",
                      (json_int_t)status->batches, "version", json_text(status->version), "kernel",
                      json_text(status->kernel), "io", json_text(status->io)));
    return error ? json_joined(item, json_pack("{so}", "error", json_text(error))) : item;
}

static void print_row(unsigned host, const symphony_party_status *status, const char *state)
{
    printf("party %u  %-21s  %-8s", host, status->address, state);
    if (status->lanes > 0)
        printf("  %" PRIu32 "/%" PRIu32 " lanes  %" PRIu32 " alarms  mpcd %s  %s  %s",
               status->lanes_up, status->lanes, status->alarms, status->version, status->kernel,
               status->io);
    putchar('\n');
}

symphony_status run_status(const struct invocation *call)
{
    symphony_status worst = SYMPHONY_OK;
    char cause[FAILURE_TEXT_BYTES] = "";
    bool only_waiting = true;
    struct json_list list = {0};

    for (unsigned host = 0; host < HOSTS; host++) {
        symphony_party_status status = {.size = sizeof status};
        const char *state = NULL;
        symphony_status outcome = examine(call->client, host, &status, &state);

        if (call->options[OPTION_JSON])
            print_json_item(&list, party_json(host, &status, state,
                                              outcome == SYMPHONY_OK ? NULL : failure_text()));
        else
            print_row(host, &status, state);

        /* A party that waits for another is not the cause. */
        if (outcome != SYMPHONY_OK && only_waiting) {
            worst = outcome;
            snprintf(cause, sizeof cause, "%s", failure_text());
            only_waiting = status.lanes > 0 && !status.halted;
        }
    }
    if (call->options[OPTION_JSON])
        TRY(print_json_end(&list));
    return fail(worst, "%s", cause);
}
