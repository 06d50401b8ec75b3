#include "mpcd/daemon/news.h"

/* A host may still be fetching old starts. */
#define FRESH_MS 1000

struct members news_for_welcome(struct host *host, uint64_t *told)
{
    struct ledger_standing standing;

    table_standing(host->table, &standing);
    *told = standing.founded ? standing.members_since : 0;
    return standing.founded ? standing.members : (struct members){0};
}

symphony_status news_tell(struct host *host, struct channel *channel, uint64_t *told)
{
    uint64_t before = *told;
    struct members members = news_for_welcome(host, told);

    if (*told == before || members.hosts == 0 || channel->version == FIRST_PROTOCOL_VERSION)
        return SYMPHONY_OK;
    return members_send(channel, &members);
}

static symphony_status update(struct table *table, struct archive *archive)
{
    struct ledger_standing now;

    table_standing(table, &now);
    if (!now.founded)
        return fail(SYMPHONY_E_UNAVAILABLE, "it has no table yet");
    if (now.members_since == archive->standing.members_since && clock_ms() < archive->stale_at)
        return SYMPHONY_OK;

    const struct ledger *ledger = table_enter(table);
    symphony_status status = ledger_changes_of_members(ledger, &archive->starts);
    ledger_standing(ledger, &archive->standing);
    table_leave(table);
    archive->stale_at = status == SYMPHONY_OK ? clock_ms() + FRESH_MS : 0;
    return status;
}

symphony_status news_prove(struct host *host, struct archive *archive, struct channel *channel)
{
    symphony_status status = policy_knows(host->policy, channel->remote);

    if (status == SYMPHONY_OK)
        status = update(host->table, archive);
    return member_history_send(
        channel, status,
        &(struct member_history){archive->standing.members, buffer_span(&archive->starts)});
}
