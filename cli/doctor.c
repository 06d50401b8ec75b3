/* symphony doctor: asks each daemon how it is, and says what to do about what is wrong. */
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "cli/cli.h"
#include "client/checkup.h"

/* A lone AES block takes some 15 round trips between the daemons, and HMAC-SHA-256 some 500. */
#define SLOW_LINK_US 5000
#define SLOW_CLIENT_US 100000
#define TRIPS_OF_A_BLOCK 15
#define TRIPS_OF_AN_HMAC 470

struct examination {
    symphony_client *client;
    struct checkup checkups[HOSTS];
    bool answered[HOSTS];
    symphony_status worst;
};

static void find(struct examination *exam, symphony_status status, const char *format, ...)
    PRINTF_LIKE(3);
static void find(struct examination *exam, symphony_status status, const char *format, ...)
{
    va_list arguments;

    fputs(status == SYMPHONY_OK ? "warning  " : "PROBLEM  ", stdout);
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    exam->worst = exam->worst == SYMPHONY_OK ? status : exam->worst;
}

/* What to do about a failed dial, by a client or by a daemon. */
static const char *remedy(enum link_cause cause)
{
    switch (cause) {
    case CAUSE_OTHER_VERSION:
        return "Upgrade the older side: see 'Upgrading' in the manual.";
    case CAUSE_OTHER_PROGRAM:
        return "Another program has that address. Compare it with `mpcctl line` on that host.";
    case CAUSE_UNKNOWN_PEER:
        return "That party pins another key for its caller. Compare the fingerprints in `mpcctl "
               "status` on both hosts.";
    case CAUSE_WRONG_KEY:
        return "The pinned key is wrong, or the party was replaced. Compare it with `mpcctl line` "
               "on that host.";
    case CAUSE_NOT_ENROLLED:
        return "All three operators must enrol this client.";
    case CAUSE_OTHER_LANES:
        return "Set bulk_lanes alike in the three mpcd.conf, and restart.";
    case CAUSE_SILENCE:
        return "A firewall drops the packets, the address is wrong, or that daemon is frozen.";
    case CAUSE_NO_DAEMON:
        break;
    }
    return "The address is wrong, or mpcd is not running. Compare it with `mpcctl line` on that "
           "host, and see `mpcctl status`.";
}

static void examine_host(struct examination *exam, unsigned host)
{
    const char *name = exam->client->cluster.members[host].name;
    const struct checkup *checkup = &exam->checkups[host];
    const struct health *health = &checkup->health;
    symphony_status status = check_up(exam->client, host, &exam->checkups[host]);

    exam->answered[host] = status == SYMPHONY_OK;
    if (status != SYMPHONY_OK) {
        find(exam, status, "%s\n         %s", failure_text(), remedy(checkup->cause));
        return;
    }
    printf("ok       %s answers in %.1f ms: mpcd %s, %.1f ms to the next party and back\n", name,
           (double)checkup->round_trip_us / 1e3, health->version, health->round_trip_us / 1e3);
    if (health->complaint[0])
        find(exam, SYMPHONY_E_UNAVAILABLE, "party %u says: %s\n         %s", host,
             health->complaint, remedy(checkup->cause));
    if (health->alarms > 0)
        find(exam, SYMPHONY_E_CHEATED,
             "party %u has %" PRIu32 " alarms%s\n         See 'Alarm' in the operator's guide.",
             host, health->alarms, health->halted ? ", and has halted" : "");
    if (health->unmatched > 0)
        find(exam, SYMPHONY_E_MISMATCH,
             "party %u finds that the stores differ on %" PRIu64
             " objects\n         See 'Restore' in the operator's guide.",
             host, health->unmatched);
    if (strcmp(health->version, SYMPHONY_VERSION) != 0)
        find(exam, SYMPHONY_OK,
             "party %u runs version %s, and this is " SYMPHONY_VERSION
             "\n         They work together. Finish the upgrade when you can.",
             host, health->version);
    if (health->round_trip_us > SLOW_LINK_US)
        find(exam, SYMPHONY_OK,
             "the link from party %u to party %u is slow\n         On such links a lone AES block "
             "takes %.0f ms and HMAC-SHA-256 %.1f s. Move the hosts closer, or work in batches and "
             "raise timeout in client.conf.",
             host, neighbour(host, NEXT), TRIPS_OF_A_BLOCK * (health->round_trip_us / 1e3),
             TRIPS_OF_AN_HMAC * (health->round_trip_us / 1e6));
    if (checkup->round_trip_us > SLOW_CLIENT_US)
        find(exam, SYMPHONY_OK,
             "the link from here to party %u is slow, or that host is overloaded\n         Each "
             "call waits that long. Send many messages in one, as with --lines.",
             host);
}

static bool has_grant(const struct checkup *checkup, struct span grant)
{
    for (struct reader grants = reader_of(checkup->health.grants);
         grants.rest.length > 0 && !grants.failed;)
        if (span_equal(get_blob(&grants), grant))
            return true;
    return false;
}

/* Policies may differ on purpose, but a right counts only if all three give it. */
static void compare_grants(struct examination *exam, unsigned host)
{
    unsigned next = neighbour(host, NEXT), previous = neighbour(host, PREVIOUS);
    const struct checkup *checkups = exam->checkups;

    if (checkups[host].health.grants.length == 0)
        find(exam, SYMPHONY_E_DENIED,
             "party %u allows this client nothing\n         Its operator must give it a grant with "
             "`mpcctl enrol`.",
             host);
    for (unsigned side = 0; side < SIDES; side++) {
        struct reader grants = reader_of(checkups[side == NEXT ? next : previous].health.grants);

        while (grants.rest.length > 0 && !grants.failed) {
            char grant[MAX_GRANT_BYTES];

            get_text(&grants, grant, sizeof grant);
            if (!has_grant(&checkups[host], span_of_text(grant)) &&
                (side == PREVIOUS || !has_grant(&checkups[previous], span_of_text(grant))))
                find(exam, SYMPHONY_E_DENIED,
                     "party %u has no line 'allow = %s' for this client, and another party has\n   "
                     "      Its operator adds one with `mpcctl enrol`.",
                     host, grant);
        }
    }
}

static int examine_token(void *exam, const symphony_token_info *token)
{
    if (token->has_user_pin && pin_is_locked(token->user_tries))
        find(exam, SYMPHONY_OK,
             "the user's PIN of token '%s' is locked\n         The token's officer unlocks it by "
             "setting a new one, as with `pkcs11-tool --init-pin`.",
             token->name);
    if (pin_is_locked(token->officer_tries))
        find(exam, SYMPHONY_OK,
             "the officer's PIN of token '%s' is locked\n         Each operator must run `mpcctl "
             "unlock-pins`.",
             token->name);
    return 0;
}

symphony_status run_doctor(const struct invocation *call)
{
    struct examination exam = {call->client};

    printf("         This client is %s\n         Its cluster is %s\n",
           public_key_text(call->client->identity.public_key).hex,
           cluster_fingerprint(&call->client->cluster).text);
    for (unsigned host = 0; host < HOSTS; host++)
        examine_host(&exam, host);
    for (unsigned host = 0; host < HOSTS; host++)
        if (exam.answered[host])
            compare_grants(&exam, host);
    for (unsigned host = 0; host < HOSTS; host++)
        buffer_free(&exam.checkups[host].answer);
    if (exam.worst != SYMPHONY_OK)
        return fail(exam.worst, "see the problems above");
    TRY(symphony_token_list(call->client, examine_token, &exam, &(uint32_t){0}));
    puts("ok       the three daemons serve a request together");
    return SYMPHONY_OK;
}
