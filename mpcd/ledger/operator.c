/* What an operator may ask of the ledger: a consent, which is checked, signed and stored. */
#include "mpcd/ledger/history.h"
#include "mpcd/ledger/state.h"
#include "mpcd/ledger/warrant.h"

static symphony_status sign(const struct ledger *ledger, struct consent *consent)
{
    memcpy(consent->cluster, present_start(ledger)->cluster, ID_BYTES);
    TRY(consent_seal(consent));
    signatures_add(&consent->signatures, ledger->self, &ledger->settings.signer);
    return SYMPHONY_OK;
}

static symphony_status give(struct ledger *ledger, const struct consent *consent)
{
    struct pledges pledges = ledger->pledges;

    pledges.consent = *consent;
    pledges.consent.basis = present_start(ledger)->members_since;
    pledges.consent.mandate = wanted_charter(ledger).mandate + 1;
    TRY(sign(ledger, &pledges.consent));
    return pledge(ledger, &pledges);
}

static symphony_status check_standing(const struct ledger *ledger)
{
    if (!ledger->has_head)
        return fail(SYMPHONY_E_UNAVAILABLE, "this host has no table yet: see `mpcctl status`");
    if (ledger->pledges.retired || ledger->configured_refounding)
        return fail(SYMPHONY_E_UNAVAILABLE, "the cluster is being refounded: see `mpcctl status`");
    return SYMPHONY_OK;
}

static symphony_status check_none_is_gone(const struct ledger *ledger,
                                          const struct members *members)
{
    unsigned gone = members_shared(present_members(ledger), members) & ledger->pledges.gone;

    if (gone)
        return fail(SYMPHONY_E_USAGE,
                    "this host has signed for a cluster without %s, and cannot go back: have all "
                    "operators run `mpcctl remove` or `mpcctl replace` for it",
                    hosts_text(gone).text);
    return SYMPHONY_OK;
}

symphony_status ledger_consent(struct ledger *ledger, const struct sequencing *sequencing)
{
    TRY(check_standing(ledger));
    TRY(check_none_is_gone(ledger, present_members(ledger)));
    if (consent_is(&ledger->pledges.warrant, CONSENT_MEMBERS))
        return fail(SYMPHONY_E_UNAVAILABLE, "the members are changing: see `mpcctl status`");
    if (!hosts_have(present_members(ledger)->hosts, sequencing->keeper))
        return fail(SYMPHONY_E_USAGE, "the keeper must be one of %s",
                    hosts_text(present_members(ledger)->hosts).text);
    if (sequencing->kind == SEQUENCER_ETCD && ledger->head.generation_count == 0)
        return fail(SYMPHONY_E_UNAVAILABLE, "the cluster is drawing its first seeds: wait");
    return give(ledger, &(struct consent){CONSENT_SEQUENCER, .sequencing = *sequencing});
}

/* An identity that has had another number may still have the seed of this one (rule 17). */
static symphony_status check_members(const struct ledger *ledger, const struct members *members)
{
    unsigned staying = members_shared(present_members(ledger), members);

    if (hosts_count(members->hosts) < PARTIES)
        return fail(SYMPHONY_E_USAGE, "a cluster needs three hosts: add or replace one first");
    if (!hosts_have(staying, ledger->self))
        return fail(SYMPHONY_E_USAGE, "this host would be left out: only the operators of the "
                                      "hosts that stay run this");
    FOR_EACH_HOST (host, members->hosts & ~staying)
        if (members_find(members, members->identities[host]) != host ||
            history_has_identity(ledger, members->identities[host]))
            return fail(SYMPHONY_E_USAGE,
                        "the key of party %u is or was another member's: make a new identity with "
                        "`mpcctl init`",
                        host);
    return check_none_is_gone(ledger, members);
}

symphony_status ledger_consent_members(struct ledger *ledger, const struct members *members,
                                       const struct whereabouts *newcomer)
{
    const struct members *present = present_members(ledger);
    const struct consent *warrant = &ledger->pledges.warrant;
    unsigned changed = members_differ(present, members);
    bool replaces = present->hosts == members->hosts;

    TRY(check_standing(ledger));
    /* The start would need this host's signature, and the others would vote for no challenge. */
    if (is_recovering(ledger))
        return fail(
            SYMPHONY_E_UNAVAILABLE,
            "this host has a new or restored store, and cannot sign yet: see `mpcctl status`");
    if (hosts_count(changed) != 1)
        return fail(SYMPHONY_E_USAGE, "members change by one host at a time, and this changes %s",
                    changed ? hosts_text(changed).text : "none");
    TRY(check_members(ledger, members));
    if (replaces && hosts_count(members->hosts) == PARTIES)
        return fail(SYMPHONY_E_USAGE, "to replace one host of three, refound the cluster");
    if (!replaces && seeds_refresh_is_due(ledger))
        return fail(SYMPHONY_E_UNAVAILABLE, "the refresh after the last change of members has not "
                                            "ended: wait for it in `mpcctl status`");

    struct consent consent = {CONSENT_MEMBERS, .members = *members};
    if (changed & members->hosts)
        consent.whereabouts = *newcomer;
    if (consent_is(warrant, CONSENT_MEMBERS) && consent_is_open(warrant, present_start(ledger)) &&
        !members_differ(&warrant->members, members))
        return SYMPHONY_OK;
    return give(ledger, &consent);
}

symphony_status ledger_consent_refounding(struct ledger *ledger, const struct members *members,
                                          const uint8_t root[DIGEST_BYTES])
{
    const struct members *present = present_members(ledger);
    struct consent consent = {CONSENT_REFOUNDING, .members = *members};

    if (!ledger->has_head)
        return check_standing(ledger);
    TRY(check_members(ledger, members));
    if (hosts_count(members_shared(present, members)) < LEAST_SURVIVORS)
        return fail(SYMPHONY_E_USAGE,
                    "one host alone has no key: restore a second from its backup");
    if (members->hosts & ~present->hosts)
        return fail(SYMPHONY_E_USAGE,
                    "%s would have no seeds: give each new host the number of a lost one, and add "
                    "others afterwards",
                    hosts_text(members->hosts & ~present->hosts).text);
    if (!digest_equal(root, present_table(ledger)->root))
        return fail(SYMPHONY_E_MISMATCH, "the table has changed: confirm its new fingerprint");
    memcpy(consent.root, root, DIGEST_BYTES);
    return give(ledger, &consent);
}

symphony_status ledger_drain(struct ledger *ledger)
{
    const struct start *present = present_start(ledger);
    struct pledges pledges = ledger->pledges;

    if (!(is_in_term(ledger) || is_recovering(ledger)) || pledges.warrant.signatures.hosts ||
        present->charter.sequencing.keeper != ledger->self ||
        !keeper_can_hand_over(&present->charter))
        return SYMPHONY_OK;
    pledges.warrant = (struct consent){CONSENT_HANDOVER, .basis = present->term,
                                       .mandate = present->charter.mandate};
    TRY(sign(ledger, &pledges.warrant));
    TRY(pledge(ledger, &pledges));
    term_let_settle(ledger);
    return SYMPHONY_OK;
}
