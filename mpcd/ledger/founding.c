#include "mpcd/ledger/founding.h"

#include "mpcd/ledger/state.h"
#include "mpcd/ledger/warrant.h"

/* Where a refounding keeps all members, an equal roster does not show that a peer wants it. */
static bool agrees(const struct ledger *ledger, const struct news *news)
{
    return !members_differ(&news->roster, &ledger->roster) &&
           (members_differ(present_members(ledger), &ledger->roster) ||
            consent_is(&news->pledges.consent, CONSENT_REFOUNDING));
}

unsigned founding_agreeing_peers(const struct ledger *ledger)
{
    unsigned hosts = 0;

    FOR_EACH_HOST (host, ledger->others)
        if (ledger->peers[host].heard && agrees(ledger, &ledger->peers[host].news))
            hosts |= host_bit(host);
    return hosts;
}

static struct start first_start(const struct ledger *ledger, const uint8_t root[DIGEST_BYTES])
{
    struct start start = {START_FOUNDING, .term = 1, .members_since = 1};

    start.charter.members = ledger->roster;
    start.charter.sequencing.keeper = next_in_turn(start.charter.members.hosts, MAX_HOSTS - 1);
    memcpy(start.root, root, DIGEST_BYTES);
    return start;
}

/* The id is fresh if any one of the nonces is. */
static symphony_status draw_cluster_id(const struct ledger *ledger, struct start *start)
{
    memcpy(start->nonces[ledger->self], ledger->pledges.nonce, ID_BYTES);
    FOR_EACH_HOST (host, ledger->others)
        memcpy(start->nonces[host], ledger->peers[host].news.pledges.nonce, ID_BYTES);
    TRY(start_seal(start));

    struct digest digest;
    digest_begin(&digest, "symphony ledger cluster id");
    digest_add(&digest, start->signatures.digest, DIGEST_BYTES);
    digest_end(&digest, start->cluster, ID_BYTES);
    return SYMPHONY_OK;
}

/* Signs it, unless it has already. A head, if one is given, is staged in the same transaction. */
static symphony_status propose(struct ledger *ledger, struct start *start, struct span head)
{
    struct pledges pledges = ledger->pledges;
    struct part part = head_part(start->root);

    TRY(start_seal(start));
    if (pledges.proposal.signatures.hosts &&
        digest_equal(pledges.proposal.signatures.digest, start->signatures.digest))
        return SYMPHONY_OK;
    TRY(term_propose(ledger, start, &pledges));
    pledges.retired = pledges.founded;
    writing_begin(ledger);
    if (head.length > 0)
        part_stage(&ledger->disk, &part, head);
    TRY(writing_end_with(ledger, SYMPHONY_OK, &pledges));
    wake_in(ledger, 0);
    return SYMPHONY_OK;
}

/* An honest host that has a chain or released rows says so, and signs no empty founding. */
static void found_empty(struct ledger *ledger)
{
    struct buffer head = {.public = true};
    uint8_t root[DIGEST_BYTES];

    if (ledger->settings.has_released_rows)
        return;
    FOR_EACH_HOST (host, ledger->others) {
        const struct news *news = &ledger->peers[host].news;

        if (news->pledges.founded || news->has_released_rows)
            return;
    }
    if (head_encode(&(struct head){0}, &head) == SYMPHONY_OK) {
        part_digest(SHELF_STATE, buffer_span(&head), root);

        struct start start = first_start(ledger, root);
        if (draw_cluster_id(ledger, &start) == SYMPHONY_OK)
            propose(ledger, &start, buffer_span(&head));
    }
    buffer_free(&head);
}

/* A host gives up the seeds of an attempt when it signs the next. So it signs only when both peers
 * have begun that one too: from then on, neither completes the earlier by itself. */
static void found_migrated(struct ledger *ledger)
{
    if (!ledger->migration.finished)
        return;
    FOR_EACH_HOST (host, ledger->others)
        if (!id_equal(ledger->peers[host].news.pledges.attempt, ledger->pledges.attempt))
            return;

    struct start start = first_start(ledger, ledger->migration.root);
    memcpy(start.cluster, ledger->pledges.attempt, ID_BYTES);
    propose(ledger, &start, (struct span){0});
}

unsigned refounding_survivors(const struct ledger *ledger)
{
    return members_shared(present_members(ledger), &ledger->roster);
}

bool refounding_has_its_table(const struct ledger *ledger)
{
    const struct consent *consent = &ledger->pledges.consent;

    return !consent_is(consent, CONSENT_REFOUNDING) ||
           digest_equal(consent->root, present_table(ledger)->root);
}

static bool survivors_have_one_table(const struct ledger *ledger)
{
    const struct checkpoint *own = present_table(ledger);
    unsigned others = refounding_survivors(ledger) & ledger->others;

    FOR_EACH_HOST (host, others) {
        const struct checkpoint *theirs = &ledger->peers[host].news.pledges.table.at;

        if (theirs->term != own->term || theirs->height != own->height)
            return false;
    }
    return others && chain_peers(ledger) == others;
}

/* Each survivor signs its own table, once the others have the same, and it has all its seeds. The
 * sequencer may have been lost with the hosts, so the new chain begins with the embedded one. */
static void refound(struct ledger *ledger)
{
    const struct checkpoint *own = present_table(ledger);

    if (!survivors_have_one_table(ledger) || !refounding_has_its_table(ledger) ||
        !seeds_are_complete(ledger))
        return;
    FOR_EACH_HOST (host, ledger->others)
        if (ledger->peers[host].news.disk_failed)
            return; /* it may not have stored its nonce */

    struct start start = {START_REFOUNDING,
                          .term = own->term + 1,
                          .members_since = own->term + 1,
                          .charter = charter_with(ledger, &ledger->roster),
                          .height = own->height,
                          .newcomers = ledger->roster.hosts & ~refounding_survivors(ledger)};
    start.charter.sequencing = (struct sequencing){.keeper = start.charter.sequencing.keeper};
    memcpy(start.parent, present_start(ledger)->signatures.digest, DIGEST_BYTES);
    memcpy(start.root, own->root, DIGEST_BYTES);
    if (draw_cluster_id(ledger, &start) == SYMPHONY_OK)
        propose(ledger, &start, (struct span){0});
}

void founding_advance(struct ledger *ledger)
{
    if ((ledger->pledges.founded && !is_refounding(ledger)) || catch_up_is_busy(ledger) ||
        founding_agreeing_peers(ledger) != ledger->others)
        return;
    if (ledger->pledges.founded)
        refound(ledger);
    else if (migration_has_begun(&ledger->pledges))
        found_migrated(ledger);
    else
        found_empty(ledger);
}

/* One of two peers is honest, and an honest host shows only the chain that it is on. A peer that
 * the start leaves out may have been robbed since, and does not count. */
static unsigned count_showing(const struct ledger *ledger, const struct start *start)
{
    unsigned count = 0;

    FOR_EACH_HOST (host,
                   ledger->others & members_shared(&ledger->roster, &start->charter.members)) {
        const struct peer *peer = &ledger->peers[host];

        count += peer->heard &&
                 signatures_agree(&peer->news.pledges.table.start.signatures, &start->signatures);
    }
    return count;
}

static const struct members *operators_members(const struct ledger *ledger)
{
    return is_refounding(ledger) ? &ledger->roster : &ledger->settings.configured;
}

bool founding_is_vouched_for(const struct ledger *ledger, const struct start *start)
{
    return !members_differ(&start->charter.members, operators_members(ledger)) &&
           count_showing(ledger, start) >= 2;
}

/* Its signature alone is not enough: a cheater could have kept one from before a disk was lost. */
static bool has_signed_founding(const struct ledger *ledger, const struct start *start)
{
    if (migration_has_begun(&ledger->pledges))
        return signatures_agree(&ledger->pledges.proposal.signatures, &start->signatures);
    return start->kind == START_FOUNDING &&
           id_equal(start->nonces[ledger->self], ledger->pledges.nonce);
}

/* A cheater can complete two foundings or two refoundings, by changing its nonce, and leave a host
 * on the one that nobody else uses. */
static bool is_unused(const struct pledges *pledges)
{
    const struct start *start = &pledges->table.start;

    return (start->kind == START_FOUNDING || start->kind == START_REFOUNDING) &&
           pledges->promised == start->term && pledges->table.at.height == start->height &&
           !pledges->vote.signatures.hosts;
}

bool founding_accepts(const struct ledger *ledger, const struct signed_table *shown)
{
    const struct start *start = &shown->start;
    const struct members *members = &start->charter.members;
    bool as_named = !members_differ(members, operators_members(ledger));

    if (members_find(members, ledger->settings.signer.identity) != ledger->self)
        return false;
    if (!ledger->pledges.founded)
        return (as_named && has_signed_founding(ledger, start)) ||
               founding_is_vouched_for(ledger, start);
    if (id_equal(start->cluster, present_start(ledger)->cluster))
        return false;

    /* A refounding. It has signed its way there, be it just now or after its backup was made. */
    if (start->members_since > present_start(ledger)->members_since)
        return (is_refounding(ledger) && hosts_have(start->signatures.hosts, ledger->self)) ||
               founding_is_vouched_for(ledger, start);

    /* The twin of its own start, but never the chain that it has left. */
    bool is_used = shown->at.height > present_table(ledger)->height;
    return start->members_since == present_start(ledger)->members_since &&
           (as_named || !members_differ(members, present_members(ledger))) &&
           is_unused(&ledger->pledges) &&
           count_showing(ledger, start) >= (is_used ? 2 : hosts_count(ledger->others));
}

bool refounding_allows(struct ledger *ledger, const struct signed_table *table,
                       const struct head *head)
{
    unsigned others = refounding_survivors(ledger) & ledger->others;

    if (!is_refounding(ledger) || hosts_count(others) > 1 ||
        !id_equal(table->at.cluster, present_table(ledger)->cluster) ||
        !checkpoint_is_newer(&table->at, present_table(ledger)))
        return true;

    /* The other survivor lacks only its own seed, so this host must have that one. */
    ledger->refounding_lacks_seeds = false;
    for (size_t i = 0; i < head->generation_count; i++)
        if (head_uses(head, i) && !seeds_are_stored(ledger, head->generations[i].name, others))
            ledger->refounding_lacks_seeds = true;
    return !ledger->refounding_lacks_seeds;
}
