#include "mpcd/ledger/founding.h"
#include "mpcd/ledger/state.h"

#define MOST_BLOCK_ASKS 3

/* A start's own members vouch for it, so this host must know them from elsewhere: from its table,
 * from a change of that which it has signed, or from its operator and two peers. */
static bool knows_members_of(const struct ledger *ledger, struct start *start)
{
    const struct members *members = &start->charter.members;
    const struct start *signed_last = &ledger->pledges.proposal;

    return !members_differ(members, present_members(ledger)) ||
           (signed_last->signatures.hosts &&
            !members_differ(members, &signed_last->charter.members)) ||
           start_follows(present_members(ledger), start) || founding_is_vouched_for(ledger, start);
}

static bool is_later_on_chain(const struct ledger *ledger, struct signed_table *shown)
{
    struct start *start = &shown->start;

    if (!checkpoint_is_newer(&shown->at, present_table(ledger)))
        return false;
    if (start->term == present_start(ledger)->term)
        return signatures_agree(&start->signatures, &present_start(ledger)->signatures);
    return (start->kind == START_TERM || start->kind == START_MEMBERS) &&
           members_find(&start->charter.members, ledger->settings.signer.identity) ==
               ledger->self &&
           knows_members_of(ledger, start);
}

static bool is_sound(struct peer *peer)
{
    if (peer->table == TABLE_UNCHECKED)
        peer->table = signed_table_check(&peer->news.pledges.table) ? TABLE_SOUND : TABLE_FALSE;
    return peer->table == TABLE_SOUND;
}

static bool is_leader(struct ledger *ledger, unsigned host, bool on_chain)
{
    struct peer *peer = &ledger->peers[host];
    struct signed_table *shown = &peer->news.pledges.table;

    if (on_chain)
        return is_later_on_chain(ledger, shown) && is_sound(peer);

    /* Asked twice, since it looks at signatures, and checking those drops the wrong ones. */
    return peer->heard && peer->news.pledges.founded && founding_accepts(ledger, shown) &&
           is_sound(peer) && founding_accepts(ledger, shown);
}

unsigned catch_up_leaders(struct ledger *ledger)
{
    unsigned on_chain = chain_peers(ledger), leaders = 0;

    FOR_EACH_HOST (host, ledger->others)
        if (is_leader(ledger, host, hosts_have(on_chain, host)))
            leaders |= host_bit(host);
    return leaders;
}

bool catch_up_is_busy(const struct ledger *ledger)
{
    return ledger->fetch.active ||
           (ledger->catch_up.asks > 0 && ledger->now.ms < ledger->catch_up.ask_at);
}

void catch_up_restart(struct ledger *ledger)
{
    ledger->catch_up.asks = 0;
    ledger->catch_up.ask_at = 0;
}

/* The leaders that should still have the next block. */
static unsigned near_leaders(const struct ledger *ledger, unsigned leaders)
{
    const struct checkpoint *own = present_table(ledger);
    unsigned near = 0;

    FOR_EACH_HOST (host, leaders & chain_peers(ledger)) {
        const struct checkpoint *theirs = &ledger->peers[host].news.pledges.table.at;

        if (theirs->term == own->term && theirs->height - own->height < KEPT_BLOCKS)
            near |= host_bit(host);
    }
    return near;
}

/* The peers that have voted for a block which this host has missed. */
static unsigned voters(const struct ledger *ledger)
{
    unsigned hosts = 0;

    FOR_EACH_HOST (host, chain_may_vote(ledger) ? chain_peers(ledger) : 0) {
        const struct checkpoint *vote = &ledger->peers[host].news.pledges.vote;

        if (vote->signatures.hosts && chain_is_next(ledger, vote))
            hosts |= host_bit(host);
    }
    return hosts;
}

static bool ask_block(struct ledger *ledger, unsigned hosts)
{
    struct catch_up *catch_up = &ledger->catch_up;

    if (!hosts || !is_due(ledger, catch_up->ask_at))
        return false;
    catch_up->block_source = next_in_turn(hosts, catch_up->block_source);
    catch_up->ask_at = wake_in(ledger, TICK_MS);
    chain_ask_next(ledger, catch_up->block_source);
    return true;
}

/* Fetches a leader's table, or with no leader this host's own, to repair it. */
static void fetch_table(struct ledger *ledger, unsigned sources)
{
    unsigned source = next_in_turn(sources, ledger->catch_up.table_source);

    ledger->catch_up.table_source = source;
    fetch_begin(ledger,
                source == ledger->self ? &ledger->pledges.table
                                       : &ledger->peers[source].news.pledges.table,
                source);
}

void catch_up_advance(struct ledger *ledger)
{
    struct catch_up *catch_up = &ledger->catch_up;

    if (!fetch_may_begin(ledger)) {
        ask_block(ledger, voters(ledger));
        return;
    }

    unsigned leaders = catch_up_leaders(ledger), near = near_leaders(ledger, leaders);
    if (!leaders)
        catch_up->asks = 0;
    if (ledger->damage.count > 0 || (is_refounding(ledger) && leaders))
        fetch_table(ledger, leaders | (ledger->damage.count > 0 ? host_bit(ledger->self) : 0));
    else if (near && catch_up->asks < MOST_BLOCK_ASKS)
        catch_up->asks += ask_block(ledger, near);
    else if (leaders && is_due(ledger, catch_up->ask_at))
        fetch_table(ledger, leaders);
    else if (!leaders)
        ask_block(ledger, voters(ledger));
}
