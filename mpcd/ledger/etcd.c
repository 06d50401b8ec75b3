#include <inttypes.h>
#include <stdio.h>

#include "mpcd/ledger/envelope.h"
#include "mpcd/ledger/state.h"

#define PROBE_MS 1000
#define TROUBLE_PATIENCE_MS 3000 /* longer than etcd takes to elect a leader, as a rule */
#define ELECTIONS_MS 8000        /* and if its votes are split several times */
#define MOST_BARREN 8
#define BARREN_MS 10000

static bool is_chartered(const struct ledger *ledger)
{
    return ledger->has_head && present_start(ledger)->charter.sequencing.kind == SEQUENCER_ETCD;
}

/* NULL while the table has none, or its row is damaged. Then there is no key for envelopes. */
static const struct ledger_generation *newest_generation(const struct ledger *ledger)
{
    const struct held_generation *newest = ledger_newest_generation(&ledger->seeds.keyring);

    return newest && newest->generation.hosts ? &newest->generation : NULL;
}

static bool is_next(const struct ledger *ledger, const struct ledger_position *at)
{
    const struct checkpoint *table = present_table(ledger);

    return id_equal(at->cluster, table->cluster) && at->term == table->term &&
           at->height == table->height + 1;
}

static bool is_in_present_term(const struct ledger *ledger, const struct ledger_position *at)
{
    return id_equal(at->cluster, present_table(ledger)->cluster) &&
           at->term == present_table(ledger)->term;
}

void etcd_free(struct etcd *etcd)
{
    buffer_free(&etcd->next.offer);
    buffer_free(&etcd->next.choice);
}

/* A new term is a new beginning, but for an errand that is out. */
static void follow_table(struct ledger *ledger)
{
    const struct checkpoint *table = present_table(ledger);
    struct etcd *etcd = &ledger->etcd;
    struct etcd_height *next = &etcd->next;

    if (is_next(ledger, &next->at))
        return;
    etcd_free(etcd);
    if (!is_in_present_term(ledger, &next->at)) {
        *etcd = (struct etcd){.errand = etcd->errand};
    } else if (digest_equal(next->root_before, table->root)) {
        etcd->barren += table->height + 1 - next->at.height;
        etcd->barren_at = ledger->now.ms;
    } else {
        etcd->barren = 0;
    }
    *next = (struct etcd_height){.at = {.term = table->term, .height = table->height + 1},
                                 .offer.public = true,
                                 .choice.public = true};
    memcpy(next->at.cluster, table->cluster, ID_BYTES);
    memcpy(next->root_before, table->root, DIGEST_BYTES);
}

/* ---- Offers and votes ---- */

/* It lapses unless it is repeated, so that no change is made long after its caller has left. */
static void offer(struct ledger *ledger, struct span block)
{
    follow_table(ledger);
    buffer_set(&ledger->etcd.next.offer, block);
    ledger->etcd.next.offer_until = ledger->now.ms + PATIENCE_MS;
}

static bool has_offer(const struct ledger *ledger)
{
    const struct etcd_height *next = &ledger->etcd.next;

    return next->offer.length > 0 && ledger->now.ms < next->offer_until && !next->is_chosen &&
           !ledger->pledges.vote.signatures.hosts;
}

/* The peers that say that they have voted at the next height: for this checkpoint, unless NULL. */
static unsigned voters(const struct ledger *ledger, const struct checkpoint *checkpoint)
{
    unsigned hosts = 0;

    FOR_EACH_HOST (host, chain_peers(ledger)) {
        const struct checkpoint *vote = &ledger->peers[host].news.pledges.vote;

        if (vote->signatures.hosts && chain_is_next(ledger, vote) &&
            (!checkpoint || signatures_agree(&vote->signatures, &checkpoint->signatures)))
            hosts |= host_bit(host);
    }
    return hosts;
}

/* Of two voters one is honest. So a host that cannot reach etcd still counts towards the quorum. */
static bool has_chosen(const struct ledger *ledger, const struct checkpoint *checkpoint)
{
    return hosts_count(checkpoint->signatures.hosts | voters(ledger, checkpoint)) > 1;
}

static void note_offerer(struct ledger_offerers *offerers, unsigned host)
{
    memmove(&offerers->hosts[1], &offerers->hosts[0], sizeof offerers->hosts - 1);
    offerers->hosts[0] = (uint8_t)host;
    offerers->count = min_size(offerers->count + 1, sizeof offerers->hosts);
}

static void vote_for_choice(struct ledger *ledger)
{
    const struct etcd_height *next = &ledger->etcd.next;
    struct buffer block = {.public = true};
    unsigned host;

    if (envelope_open(newest_generation(ledger), &next->at, present_members(ledger),
                      buffer_span(&next->choice), &host, &block) == SYMPHONY_OK &&
        chain_vote(ledger, buffer_span(&block), NULL)) {
        note_offerer(&ledger->etcd.offerers, host);
        wake_in(ledger, 0); /* this vote may complete a quorum */
    }
    buffer_free(&block);
}

/* ---- Errands ---- */

/* Neither false votes nor empty blocks can keep this host busy. */
static int errand_pause_ms(const struct ledger *ledger)
{
    const struct etcd *etcd = &ledger->etcd;
    unsigned voted = chain_may_vote(ledger) && !etcd->next.is_chosen ? voters(ledger, NULL) : 0;

    if (!has_offer(ledger) && !voted)
        return PROBE_MS;
    if (etcd->trouble[0] || etcd->barren >= MOST_BARREN)
        return TICK_MS;
    return has_offer(ledger) || (voted & ~etcd->next.voters) ? 0 : TICK_MS;
}

static void advance(struct ledger *ledger)
{
    struct etcd *etcd = &ledger->etcd;

    if (!is_chartered(ledger) || !newest_generation(ledger))
        return;
    follow_table(ledger);
    if (etcd->next.is_chosen && chain_may_vote(ledger))
        vote_for_choice(ledger);
    if (etcd->errand == ERRAND_NONE && is_due(ledger, etcd->ended_at + errand_pause_ms(ledger))) {
        etcd->errand = ERRAND_DUE;
        notify(ledger, EVENT_ERRAND, ledger->self);
    }
}

/* While a choice has no quorum it is offered again, in case etcd has forgotten it. */
static symphony_status fill_offer(const struct ledger *ledger, struct buffer *envelope)
{
    const struct etcd_height *next = &ledger->etcd.next;

    if (!has_offer(ledger))
        return buffer_set(envelope, buffer_span(&next->choice));
    return envelope_seal(newest_generation(ledger), &next->at, ledger->self,
                         &ledger->settings.signer, buffer_span(&next->offer), envelope);
}

bool ledger_take_errand(struct ledger *ledger, struct ledger_errand *errand, struct ledger_time now)
{
    struct etcd *etcd = &ledger->etcd;

    if (etcd->errand != ERRAND_DUE)
        return false;
    ledger->now = now;
    etcd->errand = ERRAND_NONE;
    if (!is_chartered(ledger) || !newest_generation(ledger))
        return false;
    follow_table(ledger);
    *errand = (struct ledger_errand){.at = etcd->next.at, .offer.public = true};
    memcpy(errand->place, present_start(ledger)->charter.sequencing.place, DIGEST_BYTES);
    if (fill_offer(ledger, &errand->offer) != SYMPHONY_OK)
        buffer_free(&errand->offer);
    etcd->next.voters |= voters(ledger, NULL);
    etcd->errand = ERRAND_OUT;
    etcd->began_at = now.ms;
    return true;
}

static void take_answer(struct ledger *ledger, const struct ledger_position *at,
                        const struct ledger_answer *answer)
{
    struct etcd *etcd = &ledger->etcd;
    struct etcd_height *next = &etcd->next;

    if (!etcd->trouble[0])
        etcd->trouble_since = etcd->began_at;
    snprintf(etcd->trouble, sizeof etcd->trouble, "%s", answer->trouble ? answer->trouble : "");
    etcd->may_pass = answer->trouble && answer->may_pass;
    if (answer->trouble || !answer->found || !is_next(ledger, at) || next->is_chosen)
        return;
    next->is_chosen = answer->value.length > LEDGER_MAX_OFFER_BYTES ||
                      buffer_set(&next->choice, answer->value) == SYMPHONY_OK;
}

void ledger_end_errand(struct ledger *ledger, struct ledger_errand *errand,
                       const struct ledger_answer *answer, struct ledger_time now)
{
    ledger->now = now;
    follow_table(ledger);
    ledger->etcd.errand = ERRAND_NONE;
    ledger->etcd.ended_at = now.ms;
    if (is_in_present_term(ledger, &errand->at))
        take_answer(ledger, &errand->at, answer);
    buffer_free(&errand->offer);
}

/* ---- Obstacles ---- */

static void explain_barren(const struct etcd *etcd, char text[FAILURE_TEXT_BYTES])
{
    unsigned host = etcd->offerers.count > 0 ? etcd->offerers.hosts[0] : MAX_HOSTS;

    if (host < MAX_HOSTS)
        snprintf(text, FAILURE_TEXT_BYTES,
                 "etcd's last %" PRIu64 " blocks changed nothing, and party %u offered the latest: "
                 "close its account, and have the others run `mpcctl sequencer --etcd` again",
                 etcd->barren, host);
    else
        snprintf(text, FAILURE_TEXT_BYTES,
                 "etcd's last %" PRIu64 " blocks changed nothing, and no party has signed the "
                 "latest: find out who writes to etcd, and have the operators run `mpcctl "
                 "sequencer` again",
                 etcd->barren);
}

static bool is_away(const struct ledger *ledger, struct ledger_status *status)
{
    const struct etcd *etcd = &ledger->etcd;

    if (!is_in_present_term(ledger, &etcd->next.at))
        return false;
    if (etcd->trouble[0] && ledger->now.ms >= etcd->trouble_since + TROUBLE_PATIENCE_MS)
        snprintf(status->text, sizeof status->text,
                 "etcd, which puts changes in order, cannot be used: %.370s; or have %u operators "
                 "run `mpcctl sequencer --keeper N`",
                 etcd->trouble, present_quorum(ledger));
    else if (etcd->barren >= MOST_BARREN && ledger->now.ms < etcd->barren_at + BARREN_MS)
        explain_barren(etcd, status->text);
    else
        return false;
    status->obstacle = etcd->may_pass && ledger->now.ms < etcd->trouble_since + ELECTIONS_MS
                           ? REASON_ETCD_PAUSED
                           : REASON_ETCD;
    return true;
}

const struct sequencer ETCD_SEQUENCER = {offer, advance, has_chosen, is_away};
