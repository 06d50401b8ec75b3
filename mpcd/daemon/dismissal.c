#include "mpcd/daemon/dismissal.h"

#include "mpcd/base/log.h"
#include "proto/dial.h"

#define ASK_EVERY_MS 1000

symphony_status check_membership(const struct daemon *daemon)
{
    unsigned disowning = daemon->disowning;

    /* One of two is honest. */
    if (hosts_count(disowning) >= 2)
        return fail(SYMPHONY_E_UNAVAILABLE,
                    "it has been removed from the cluster, as %s say: if their operators confirm "
                    "that, stop it, and wipe its store and its identity",
                    hosts_text(disowning).text);
    return SYMPHONY_OK;
}

/* Of all that a peer may be greeted for, a summary alone disturbs no link. */
static bool disowns(const struct daemon *daemon, const struct member *peer)
{
    struct channel *channel = NULL;

    symphony_status status = dial(peer, &daemon->config.identity, (struct greeting){ROLE_POLICY},
                                  clock_ms() + SUMMARY_PATIENCE_MS, &channel);
    channel_free(channel);
    return status == SYMPHONY_E_DENIED;
}

/* A newcomer is not known yet either, but it has no table. */
static unsigned find_disowning(const struct daemon *daemon)
{
    const struct cluster *linked = &roster_now(daemon->host.roster)->linked;
    unsigned reachable = table_reachable(daemon->host.table), disowning = 0;
    struct ledger_standing standing;

    table_standing(daemon->host.table, &standing);
    if (!standing.founded || hosts_count(reachable) >= PARTIES)
        return 0;
    FOR_EACH_HOST (host, linked->hosts & ~reachable)
        if (disowns(daemon, &linked->members[host]))
            disowning |= host_bit(host);
    return disowning;
}

static void *keep_asking(void *argument)
{
    struct daemon *daemon = argument;

    for (bool was_member = true;;) {
        sleep_ms(ASK_EVERY_MS);
        daemon->disowning = find_disowning(daemon);

        bool is_member = check_membership(daemon) == SYMPHONY_OK;
        if (was_member && !is_member)
            log_line("this host serves nothing: %s", failure_text());
        was_member = is_member;
    }
    return NULL;
}

symphony_status dismissal_start(struct daemon *daemon)
{
    return start_thread(keep_asking, daemon, "mpcd-dismissal");
}
