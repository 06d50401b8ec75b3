#include "mpcd/ledger/state.h"

#define START_PATIENCE_MS 5000
#define FOLLOW_EVERY_MS 60000

/* ---- Consents ---- */

/* A later warrant counts for more. Of two for one mandate all hosts must prefer the same. */
static bool outranks(const struct ledger *ledger, const struct consent *consent)
{
    const struct charter *charter = &consent->charter, *held = &ledger->pledges.warrant.charter;

    if (!consent->signatures.hosts || !id_equal(consent->cluster, present_start(ledger)->cluster) ||
        charter->mandate <= present_start(ledger)->charter.mandate ||
        memcmp(&charter->members, present_members(ledger), sizeof charter->members) != 0)
        return false;
    return charter->mandate != held->mandate ? charter->mandate > held->mandate
                                             : charter->keeper < held->keeper;
}

static const struct charter *wanted_charter(const struct ledger *ledger)
{
    const struct consent *warrant = &ledger->pledges.warrant;

    return warrant->signatures.hosts ? &warrant->charter : &present_start(ledger)->charter;
}

symphony_status ledger_consent(struct ledger *ledger, unsigned keeper)
{
    struct pledges pledges = ledger->pledges;
    struct consent *consent = &pledges.consent;

    if (!is_in_office(ledger))
        return fail(SYMPHONY_E_UNAVAILABLE, "this host has no table yet: see `mpcctl status`");
    if (!hosts_have(present_members(ledger)->hosts, keeper))
        return fail(SYMPHONY_E_USAGE, "the keeper must be one of %s",
                    hosts_text(present_members(ledger)->hosts).text);
    memcpy(consent->cluster, present_start(ledger)->cluster, ID_BYTES);
    consent->charter = *wanted_charter(ledger);
    consent->charter.mandate++;
    consent->charter.keeper = keeper;
    TRY(consent_seal(consent));
    signatures_add(&consent->signatures, ledger->self, &ledger->settings.signer);
    return pledge(ledger, &pledges);
}

unsigned term_consenting(const struct ledger *ledger, const struct consent *consent)
{
    unsigned hosts = 0;

    if (signatures_agree(&ledger->pledges.consent.signatures, &consent->signatures))
        hosts |= host_bit(ledger->self);
    FOR_EACH_HOST (host, chain_peers(ledger))
        if (signatures_agree(&ledger->peers[host].news.pledges.consent.signatures,
                             &consent->signatures))
            hosts |= host_bit(host);
    return hosts;
}

/* Takes this as the warrant, if a quorum's signatures on it can be found. */
static void consider(struct ledger *ledger, const struct consent *consent)
{
    const struct ledger_members *members = present_members(ledger);
    unsigned quorum = present_quorum(ledger);

    if (!outranks(ledger, consent) ||
        hosts_count(consent->signatures.hosts | term_consenting(ledger, consent)) < quorum)
        return;

    struct pledges pledges = ledger->pledges;
    struct signatures *gathered = &pledges.warrant.signatures;
    pledges.warrant = *consent;
    gathered->hosts = 0;
    signatures_gather(gathered, &pledges.consent.signatures, members, quorum);
    FOR_EACH_HOST (host, chain_peers(ledger)) {
        struct pledges *theirs = &ledger->peers[host].news.pledges;

        signatures_gather(gathered, &theirs->consent.signatures, members, quorum);
        signatures_gather(gathered, &theirs->warrant.signatures, members, quorum);
    }
    if (hosts_count(gathered->hosts) >= quorum && pledge(ledger, &pledges) == SYMPHONY_OK)
        ledger->term.quiet_at = wake_in(ledger, TICK_MS);
}

/* ---- Starts ---- */

symphony_status term_propose(const struct ledger *ledger, const struct start *start,
                             struct pledges *pledges)
{
    pledges->proposal = *start;
    TRY(start_seal(&pledges->proposal));
    signatures_add(&pledges->proposal.signatures, ledger->self, &ledger->settings.signer);
    return SYMPHONY_OK;
}

/* `term` is above every term that this host has promised, so it signs one start for each. */
static void propose_term(struct ledger *ledger, uint64_t term)
{
    const struct start *present = present_start(ledger);
    struct start start = {START_TERM, .term = term, .charter = *wanted_charter(ledger),
                          .members_since = present->members_since,
                          .height = present_table(ledger)->height};
    struct pledges pledges = ledger->pledges;

    memcpy(start.cluster, present->cluster, ID_BYTES);
    memcpy(start.parent, present->signatures.digest, DIGEST_BYTES);
    memcpy(start.root, present_table(ledger)->root, DIGEST_BYTES);
    pledges.promised = term;
    pledges.restored = false;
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
    const struct ledger_members *members = &start->charter.members;

    if (!start->signatures.hosts || !holds_table_of(ledger, start))
        return;
    FOR_EACH_HOST (host, ledger->others) {
        struct signatures *theirs = &ledger->peers[host].news.pledges.proposal.signatures;

        signatures_gather(&start->signatures, theirs, members, start_needs(start));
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

void term_advance(struct ledger *ledger)
{
    if (!is_in_office(ledger))
        return;
    FOR_EACH_HOST (host, chain_peers(ledger)) {
        consider(ledger, &ledger->peers[host].news.pledges.warrant);
        consider(ledger, &ledger->peers[host].news.pledges.consent);
    }

    /* Until operators have consented once, no honest host has signed for a second term. */
    if (wanted_charter(ledger)->mandate == 0 || catch_up_is_busy(ledger) || ledger->disk_failed ||
        !is_due(ledger, ledger->term.quiet_at))
        return;

    bool is_warranted = ledger->pledges.warrant.signatures.hosts && is_in_term(ledger);
    uint64_t term =
        is_warranted || has_stalled(ledger) ? ledger->pledges.promised + 1 : term_to_follow(ledger);
    if (term)
        propose_term(ledger, term);
}
