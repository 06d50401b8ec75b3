/* symphony status */
#include <inttypes.h>
#include <stdio.h>

#include "cli/cli.h"

void print_json_string(const char *text)
{
    putchar('"');
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c == '"' || *c == '\\' || *c < ' ' || *c > '~')
            printf("\\u%04x", *c);
        else
            putchar(*c);
    }
    putchar('"');
}

/* Asks one party. A failure says why it cannot serve, and `state` says it in a word. */
static symphony_status examine(symphony_client *client, unsigned party,
                               symphony_party_status *status, const char **state)
{
    symphony_status reached = symphony_get_party_status(client, party, status);

    *state = reached == SYMPHONY_E_DENIED ? "refusing" : "down";
    TRY(reached);
    *state = "halted";
    if (status->halted)
        return fail(SYMPHONY_E_CHEATED,
                    "party %u (%s) has halted after failed checks; see `mpcctl alarms` there",
                    party, status->address);
    *state = "waiting";
    if (status->lanes_up < status->lanes)
        return fail(SYMPHONY_E_UNAVAILABLE,
                    "party %u (%s) is not linked to both peers; see its log", party,
                    status->address);
    *state = "up";
    return SYMPHONY_OK;
}

static void print_json(unsigned party, const symphony_party_status *status, const char *state,
                       const char *error)
{
    printf("%s{\"party\": %u, \"address\": ", party == 0 ? "[" : ",\n ", party);
    print_json_string(status->address);
    printf(", \"state\": \"%s\"", state);
    if (status->lanes > 0) {
        printf(", \"lanes\": %" PRIu32 ", \"lanes_up\": %" PRIu32 ", \"alarms\": %" PRIu32
               ", \"batches\": %" PRIu64 ", \"version\": ",
               status->lanes, status->lanes_up, status->alarms, status->batches);
        print_json_string(status->version);
        fputs(", \"kernel\": ", stdout);
        print_json_string(status->kernel);
        fputs(", \"io\": ", stdout);
        print_json_string(status->io);
    }
    if (error) {
        fputs(", \"error\": ", stdout);
        print_json_string(error);
    }
    fputs(party + 1 < PARTIES ? "}" : "}]\n", stdout);
}

static void print_row(unsigned party, const symphony_party_status *status, const char *state)
{
    printf("party %u  %-21s  %-8s", party, status->address, state);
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

    for (unsigned party = 0; party < PARTIES; party++) {
        symphony_party_status status = {.size = sizeof status};
        const char *state = NULL;
        symphony_status outcome = examine(call->client, party, &status, &state);

        if (call->options[OPTION_JSON])
            print_json(party, &status, state, outcome == SYMPHONY_OK ? NULL : failure_text());
        else
            print_row(party, &status, state);

        /* A party that waits for another is not the cause. */
        if (outcome != SYMPHONY_OK && only_waiting) {
            worst = outcome;
            snprintf(cause, sizeof cause, "%s", failure_text());
            only_waiting = status.lanes > 0 && !status.halted;
        }
    }
    return fail(worst, "%s", cause);
}
