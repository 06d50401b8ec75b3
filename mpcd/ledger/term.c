#include "mpcd/ledger/state.h"
#include "mpcd/ledger/warrant.h"

#define START_PATIENCE_MS 5000
#define FOLLOW_EVERY_MS 60000

void term_let_settle(struct ledger *ledger)
{
    ledger->term.quiet_at = wake_in(ledger, TICK_MS);
}

symphony_status term_propose(const struct ledger *ledger, const struct start *start,
                             struct pledges *pledges)
{
    pledges->proposal = *start;
    TRY(start_seal(&pledges->proposal));
    signatures_add(&pledges->proposal.signatures, ledger->self, &ledger->settings.signer);
    return SYMPHONY_OK;
}

/* The start that the warrant calls for, from this host's own table. */
static struct start next_start(const struct ledger *ledger, uint64_t term)
{
    const struct start *present = present_start(ledger);
    struct start start = {START_TERM, .term = term, .charter = wanted_charter(ledger),
                          .members_since = present->members_since,
                          .height = present_table(ledger)->height};
    unsigned changed = members_differ(&start.charter.members, &present->charter.members);

    memcpy(start.cluster, present->cluster, ID_BYTES);
    memcpy(start.parent, present->signatures.digest, DIGEST_BYTES);
    memcpy(start.root, present_table(ledger)->root, DIGEST_BYTES);
    if (changed) {
        start.kind = START_MEMBERS;
        start.members_since = term;
        start.newcomers = changed & start.charter.members.hosts;
        start.whereabouts = ledger->pledges.warrant.whereabouts;
    }
    return start;
}

/* `term` is above every term that this host has promised, so it signs one start for each. */
static void propose_term(struct ledger *ledger, uint64_t term)
{
    struct start start = next_start(ledger, term);
    struct pledges pledges = ledger->pledges;
    unsigned staying = members_shared(&start.charter.members, present_members(ledger));

    if (staying & pledges.gone)
        return;
    pledges.gone = present_members(ledger)->hosts & ~staying;
    pledges.promised = term;
    if (term_propose(ledger, &start, &pledges) == SYMPHONY_OK &&
        pledge(ledger, &pledges) == SYMPHONY_OK)
        wake_in(ledger, 0);
}

static bool holds_table_of(const struct ledger *ledger, const struct start *start)
{
    const struct pledges *pledges = &ledger->pledges;

    if (pledges->founded)
        return digest_equal(start->root, present_table(ledger)->root) &&
               start->height == present_table(ledger)->height &&
               digest_equal(start->parent, present_start(ledger)->signatures.digest);
    return !migration_has_begun(pledges) || id_equal(start->cluster, pledges->attempt);
}

void term_complete(struct ledger *ledger)
{
    struct start *start = &ledger->pledges.proposal;

    if (!start->signatures.hosts || !holds_table_of(ledger, start))
        return;

    struct members signers = members_among(&start->charter.members, ~start->newcomers);
    FOR_EACH_HOST (host, ledger->others & ~start->newcomers) {
        struct signatures *theirs = &ledger->peers[host].news.pledges.proposal.signatures;

        signatures_gather(&start->signatures, theirs, &signers, start_needs(start));
    }
    if (start_is_complete(start) && fetch_may_begin(ledger)) {
        struct signed_table table = table_at_start(start);

        fetch_begin(ledger, &table, ledger->self);
    }
}

/* The peers that have promised this term or a later one. */
static unsigned peers_at(const struct ledger *ledger, uint64_t term)
{
    unsigned hosts = 0;

    FOR_EACH_HOST (host, chain_peers(ledger))
        if (ledger->peers[host].news.pledges.promised >= term)
            hosts |= host_bit(host);
    return hosts;
}

/* True if a quorum has signed for the promised term, and it has not begun all the same. */
static bool has_stalled(struct ledger *ledger)
{
    const struct pledges *pledges = &ledger->pledges;
    struct term *term = &ledger->term;

    if (pledges->promised == present_start(ledger)->term ||
        hosts_count(peers_at(ledger, pledges->promised)) + 1 < present_quorum(ledger))
        return false;
    if (term->watched != pledges->promised) {
        term->watched = pledges->promised;
        term->give_up_at = ledger->now.ms + START_PATIENCE_MS;
    }
    return is_due(ledger, term->give_up_at);
}

/* The term to which peers that wait for signatures lead this host, or 0. Of two that have promised
 * a term one is honest. One alone may be a cheater, and is followed only by one term, and seldom.
 */
static uint64_t term_to_follow(struct ledger *ledger)
{
    uint64_t next = ledger->pledges.promised + 1, furthest = 0;
    unsigned waiting = 0;

    FOR_EACH_HOST (host, peers_at(ledger, next)) {
        const struct pledges *theirs = &ledger->peers[host].news.pledges;

        if (theirs->promised <= theirs->table.start.term)
            continue;
        waiting |= host_bit(host);
        if (theirs->promised > furthest && hosts_count(peers_at(ledger, theirs->promised)) > 1)
            furthest = theirs->promised;
    }
    if (furthest)
        return furthest;
    FOR_EACH_HOST (host, waiting) {
        if (is_due(ledger, ledger->term.follow_at[host])) {
            ledger->term.follow_at[host] = ledger->now.ms + FOLLOW_EVERY_MS;
            return next;
        }
    }
    return 0;
}

/* Until the first warrant, no honest host has signed for a second term. */
static bool may_be_at_second_term(const struct ledger *ledger)
{
    return present_start(ledger)->term > 1 || ledger->pledges.warrant.signatures.hosts;
}

/* True if it has signed no start for what the warrant calls for. */
static bool owes_start(const struct ledger *ledger)
{
    return ledger->pledges.warrant.signatures.hosts && is_in_term(ledger);
}

void term_advance(struct ledger *ledger)
{
    if (!is_in_office(ledger) || is_dismissed(ledger) || !may_be_at_second_term(ledger) ||
        catch_up_is_busy(ledger) || ledger->disk_failed || !is_due(ledger, ledger->term.quiet_at))
        return;

    uint64_t term = owes_start(ledger) || has_stalled(ledger) ? ledger->pledges.promised + 1
                                                              : term_to_follow(ledger);
    if (term)
        propose_term(ledger, term);
}
