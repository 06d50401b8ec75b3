#include "mpcd/ledger/state.h"

static bool has_spare_hosts(const struct ledger *ledger)
{
    return hosts_count(present_members(ledger)->hosts) > PARTIES;
}

static unsigned other_members(const struct ledger *ledger)
{
    return present_members(ledger)->hosts & ~host_bit(ledger->self);
}

bool is_recovering(const struct ledger *ledger)
{
    return ledger->pledges.restored && has_spare_hosts(ledger);
}

unsigned recovering_peers(const struct ledger *ledger)
{
    unsigned hosts = 0;

    FOR_EACH_HOST (host, has_spare_hosts(ledger) ? chain_peers(ledger) : 0)
        if (ledger->peers[host].news.pledges.restored)
            hosts |= host_bit(host);
    return hosts;
}

/* The peers that have reached this height of the present term, and have promised no later term. */
static unsigned peers_from(const struct ledger *ledger, uint64_t height)
{
    uint64_t term = present_start(ledger)->term;
    unsigned hosts = 0;

    FOR_EACH_HOST (host, chain_peers(ledger)) {
        const struct pledges *theirs = &ledger->peers[host].news.pledges;

        if (theirs->table.at.term == term && theirs->table.at.height >= height &&
            theirs->promised == term)
            hosts |= host_bit(host);
    }
    return hosts;
}

static bool has_seen_challenge(const struct ledger *ledger)
{
    return ledger->recovery.term == present_start(ledger)->term;
}

/* The word of a host that has forgotten its own promises is worth nothing. */
static unsigned witnesses(const struct ledger *ledger)
{
    return has_seen_challenge(ledger)
               ? peers_from(ledger, ledger->recovery.height) & ~recovering_peers(ledger)
               : 0;
}

unsigned recovery_waits_for(const struct ledger *ledger)
{
    unsigned waited = other_members(ledger) & ~witnesses(ledger), able = 0, voters = 0;

    FOR_EACH_HOST (host, answering_peers(ledger) & ~recovering_peers(ledger)) {
        const struct news *news = &ledger->peers[host].news;

        able |= news->disk_failed ? 0 : host_bit(host);
        voters |= news->pledges.vote.signatures.hosts ? host_bit(host) : 0;
    }
    if (waited & ~able)
        return waited & ~able;
    return waited & ~voters ? waited & ~voters : waited;
}

static bool is_challenge_met(struct ledger *ledger)
{
    const struct checkpoint *table = present_table(ledger);

    if (!has_seen_challenge(ledger) && note_stands(ledger, NOTE_CHALLENGE))
        ledger->recovery = (struct recovery){table->term, table->height};
    return witnesses(ledger) == other_members(ledger);
}

/* Of three, a keeper that chose a second block would only split the votes. To avoid that, it hears
 * both peers, and first takes over any block that bears its signature. */
static bool has_recalled(struct ledger *ledger)
{
    if (peers_from(ledger, 0) != other_members(ledger) || catch_up_leaders(ledger))
        return false;
    FOR_EACH_HOST (host, chain_may_vote(ledger) ? other_members(ledger) : 0) {
        struct checkpoint *vote = &ledger->peers[host].news.pledges.vote;

        if (chain_is_next(ledger, vote) &&
            hosts_have(signatures_check(&vote->signatures, present_members(ledger)), ledger->self))
            return false;
    }
    return true;
}

void recovery_advance(struct ledger *ledger)
{
    if (!ledger->pledges.restored || !ledger->has_head || ledger->disk_failed)
        return;
    if (has_spare_hosts(ledger) ? is_challenge_met(ledger) : has_recalled(ledger)) {
        struct pledges pledges = ledger->pledges;

        pledges.restored = false;
        pledge(ledger, &pledges);
        wake_in(ledger, 0);
    } else if (is_recovering(ledger) && !is_refounding(ledger) && !catch_up_leaders(ledger)) {
        /* A keeper's choice is its vote, so another host must put the challenge in a block. */
        ledger_drain(ledger);
    }
}
