#include "mpcd/ledger/warrant.h"

#include "mpcd/ledger/state.h"

struct charter charter_with(const struct ledger *ledger, const struct members *members)
{
    struct charter charter = present_start(ledger)->charter;
    unsigned staying = members_shared(&charter.members, members);

    charter.members = *members;
    if (!hosts_have(staying, charter.sequencing.keeper))
        charter.sequencing.keeper = next_in_turn(staying, MAX_HOSTS - 1);
    return charter;
}

struct charter wanted_charter(const struct ledger *ledger)
{
    const struct consent *warrant = &ledger->pledges.warrant;
    struct charter charter = present_start(ledger)->charter;

    if (consent_is(warrant, CONSENT_HANDOVER))
        charter.sequencing.keeper = next_in_turn(charter.members.hosts, charter.sequencing.keeper);
    if (consent_is(warrant, CONSENT_SEQUENCER))
        charter.sequencing = warrant->sequencing;
    if (consent_is(warrant, CONSENT_MEMBERS))
        charter = charter_with(ledger, &warrant->members);
    if (warrant->signatures.hosts && warrant->mandate > charter.mandate)
        charter.mandate = warrant->mandate;
    return charter;
}

unsigned warrant_consenting(const struct ledger *ledger, const struct consent *consent)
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

/* Whose signatures count towards a warrant, and how many it takes. */
struct electorate {
    unsigned hosts, needed;
};

static const struct electorate NONE_CAN = {0, 1};

static struct electorate electorate_of(const struct ledger *ledger, const struct consent *consent)
{
    const struct charter *present = &present_start(ledger)->charter;
    unsigned hosts = present->members.hosts;
    unsigned staying = members_shared(&present->members, &consent->members);

    switch (consent->kind) {
    case CONSENT_HANDOVER:
        if (!keeper_can_hand_over(present) || consent->mandate != present->mandate)
            return NONE_CAN;
        return (struct electorate){host_bit(present->sequencing.keeper), 1};
    case CONSENT_SEQUENCER:
        return (struct electorate){hosts & ~ledger->pledges.gone, present_quorum(ledger)};
    case CONSENT_MEMBERS:
        if (hosts_count(members_differ(&present->members, &consent->members)) != 1 ||
            hosts_count(staying) < PARTIES)
            return NONE_CAN;
        return (struct electorate){staying, hosts_count(staying)};
    default:
        return NONE_CAN;
    }
}

/* All hosts must prefer the same. A start that changes the members may be complete unbeknown to a
 * host that signed it, so such a warrant gives way only to another of its kind. */
static bool outranks(const struct consent *consent, const struct consent *held)
{
    if (!held->signatures.hosts)
        return true;
    if (consent->kind != held->kind)
        return consent->kind > held->kind;
    if (consent->mandate != held->mandate)
        return consent->mandate > held->mandate;
    return memcmp(consent->signatures.digest, held->signatures.digest, DIGEST_BYTES) < 0;
}

/* Takes this as the warrant, if enough signatures on it can be found. */
static void consider(struct ledger *ledger, const struct consent *consent)
{
    if (!consent_is_open(consent, present_start(ledger)) ||
        !outranks(consent, &ledger->pledges.warrant))
        return;

    struct electorate electorate = electorate_of(ledger, consent);
    unsigned claimed = consent->signatures.hosts | warrant_consenting(ledger, consent);
    if (hosts_count(claimed & electorate.hosts) < electorate.needed)
        return;

    struct members signers = members_among(present_members(ledger), electorate.hosts);
    struct pledges pledges = ledger->pledges;
    struct signatures *gathered = &pledges.warrant.signatures;
    pledges.warrant = *consent;
    gathered->hosts = 0;
    signatures_gather(gathered, &pledges.consent.signatures, &signers, electorate.needed);
    FOR_EACH_HOST (host, chain_peers(ledger)) {
        struct pledges *theirs = &ledger->peers[host].news.pledges;

        signatures_gather(gathered, &theirs->consent.signatures, &signers, electorate.needed);
        signatures_gather(gathered, &theirs->warrant.signatures, &signers, electorate.needed);
    }
    pledges.consent = ledger->pledges.consent;
    if (hosts_count(gathered->hosts) >= electorate.needed &&
        pledge(ledger, &pledges) == SYMPHONY_OK)
        term_let_settle(ledger);
}

void warrant_gather(struct ledger *ledger)
{
    FOR_EACH_HOST (host, is_in_office(ledger) ? chain_peers(ledger) : 0) {
        consider(ledger, &ledger->peers[host].news.pledges.warrant);
        consider(ledger, &ledger->peers[host].news.pledges.consent);
    }
}
