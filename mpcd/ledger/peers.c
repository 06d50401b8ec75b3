#include "mpcd/ledger/peers.h"

#include "mpcd/ledger/history.h"
#include "mpcd/ledger/state.h"

static bool has_self(const struct ledger *ledger, const struct members *members)
{
    return members_find(members, ledger->settings.signer.identity) == ledger->self;
}

/* A configuration that names a former member is an old file, and no consent to take it back. */
static bool configuration_replaces(const struct ledger *ledger)
{
    const struct members *configured = &ledger->settings.configured;
    const struct members *stored = present_members(ledger);

    if (stored->hosts != configured->hosts || hosts_count(stored->hosts) != PARTIES)
        return false;
    FOR_EACH_HOST (host, members_differ(stored, configured))
        if (history_has_identity(ledger, configured->identities[host]))
            return false;
    return true;
}

symphony_status peers_open(struct ledger *ledger)
{
    const struct members *configured = &ledger->settings.configured;
    const struct members *stored = present_members(ledger);

    if (hosts_count(configured->hosts) < PARTIES || !has_self(ledger, configured))
        return fail(SYMPHONY_E_CONFIG, "a cluster has 3 to 7 parties, and this host must be one");
    if (ledger->pledges.founded && !has_self(ledger, stored))
        return fail(SYMPHONY_E_CONFIG, "the store belongs to another identity: put that identity "
                                       "back, or move the store away");
    ledger->configured_refounding = ledger->pledges.founded && configuration_replaces(ledger);
    peers_update(ledger);
    return SYMPHONY_OK;
}

static struct members wanted_roster(const struct ledger *ledger)
{
    const struct pledges *pledges = &ledger->pledges;

    if (consent_is(&pledges->consent, CONSENT_REFOUNDING))
        return pledges->consent.members;
    if (!pledges->founded || ledger->configured_refounding)
        return ledger->settings.configured;
    return members_among(present_members(ledger), ~pledges->gone);
}

void peers_update(struct ledger *ledger)
{
    if (!members_differ(present_members(ledger), &ledger->settings.configured))
        ledger->configured_refounding = false;

    struct members roster = wanted_roster(ledger);
    unsigned changed = members_differ(&roster, &ledger->roster);

    ledger->roster = roster;
    ledger->others = roster.hosts & ~host_bit(ledger->self);
    FOR_EACH_HOST (host, changed) {
        ledger->peers[host] = (struct peer){0};
        buffer_clear(&ledger->keeper.offers[host]);
    }
    if (changed)
        notify(ledger, EVENT_STANDING, ledger->self);
}

void ledger_link(struct ledger *ledger, unsigned host, const uint8_t identity[PUBLIC_KEY_BYTES])
{
    if (!hosts_have(ledger->others, host))
        return;

    struct peer *peer = &ledger->peers[host];
    peer->linked = identity && members_find(&ledger->roster, identity) == host;
    peer->heard = peer->unanswered = false;
    peer->asked_at = INT64_MIN;
    gossip_hasten(ledger, host);
}
