#include "mpcd/ledger/state.h"

#include "mpcd/ledger/peers.h"

bool is_member(const struct ledger *ledger, unsigned host)
{
    return hosts_have(present_members(ledger)->hosts & ledger->roster.hosts, host) &&
           digest_equal(present_members(ledger)->identities[host], ledger->roster.identities[host]);
}

bool is_refounding(const struct ledger *ledger)
{
    return ledger->configured_refounding ||
           consent_is(&ledger->pledges.consent, CONSENT_REFOUNDING);
}

bool is_dismissed(const struct ledger *ledger)
{
    const struct consent *warrant = &ledger->pledges.warrant;

    return consent_is(warrant, CONSENT_MEMBERS) &&
           !hosts_have(members_shared(&warrant->members, present_members(ledger)), ledger->self);
}

bool is_in_office(const struct ledger *ledger)
{
    return ledger->has_head && !is_refounding(ledger) && !ledger->pledges.retired &&
           !is_recovering(ledger);
}

bool is_in_term(const struct ledger *ledger)
{
    return is_in_office(ledger) && ledger->pledges.promised == present_start(ledger)->term;
}

bool may_serve(const struct ledger *ledger)
{
    return is_in_office(ledger) && !ledger->pledges.aside && !is_dismissed(ledger) &&
           seeds_are_complete(ledger) && hosts_have(seeds_holders(ledger), ledger->self);
}

bool is_due(struct ledger *ledger, int64_t at)
{
    if (at > ledger->now.ms && at < ledger->wake_at)
        ledger->wake_at = at;
    return at <= ledger->now.ms;
}

int64_t wake_in(struct ledger *ledger, int delay_ms)
{
    int64_t at = ledger->now.ms + delay_ms;

    if (at < ledger->wake_at)
        ledger->wake_at = at;
    return at;
}

unsigned next_in_turn(unsigned hosts, unsigned last)
{
    unsigned later = hosts & ~(host_bit(last + 1) - 1);

    return (unsigned)__builtin_ctz(later ? later : hosts);
}

void notify(const struct ledger *ledger, enum ledger_event event, unsigned host)
{
    ledger->owner.notice(ledger->owner.context, event, host);
}

struct buffer *message_begin(struct ledger *ledger, enum ledger_message type)
{
    buffer_clear(&ledger->message);
    put_format(&ledger->message);
    put_u8(&ledger->message, (uint8_t)type);
    return &ledger->message;
}

void message_post(struct ledger *ledger, unsigned hosts)
{
    FOR_EACH_HOST (host, hosts & linked_peers(ledger))
        if (!ledger->message.failed)
            ledger->owner.send(ledger->owner.context, host, buffer_span(&ledger->message));
    buffer_clear(&ledger->message);
}

void writing_begin(struct ledger *ledger)
{
    ledger->disk.begin(ledger->disk.context);
}

symphony_status writing_end(struct ledger *ledger, symphony_status status)
{
    symphony_status ended = ledger->disk.end(ledger->disk.context, status == SYMPHONY_OK);

    if (status != SYMPHONY_OK)
        return status;
    if (ledger->disk_failed != (ended != SYMPHONY_OK))
        gossip_spread(ledger);
    ledger->disk_failed = ended != SYMPHONY_OK;
    ledger->disk_retry_at = ledger->now.ms + PATIENCE_MS;
    return ended;
}

symphony_status writing_end_with(struct ledger *ledger, symphony_status status,
                                 const struct pledges *pledges)
{
    if (status == SYMPHONY_OK)
        status = pledges_store(&ledger->disk, pledges);
    TRY(writing_end(ledger, status));
    ledger->pledges = *pledges;
    peers_update(ledger);
    gossip_spread(ledger);
    return SYMPHONY_OK;
}

symphony_status pledge(struct ledger *ledger, const struct pledges *pledges)
{
    writing_begin(ledger);
    return writing_end_with(ledger, SYMPHONY_OK, pledges);
}
