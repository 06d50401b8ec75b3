#include <stdio.h>

#include "mpcd/ledger/execute.h"
#include "mpcd/ledger/state.h"

static unsigned present_keeper(const struct ledger *ledger)
{
    return present_start(ledger)->charter.sequencing.keeper;
}

bool keeper_can_hand_over(const struct charter *charter)
{
    return charter->sequencing.kind == SEQUENCER_EMBEDDED &&
           hosts_count(charter->members.hosts) > PARTIES;
}

void keeper_receive(struct ledger *ledger, unsigned host, struct reader *message)
{
    struct span block = get_blob(message);

    message->failed |= block.length > MAX_BLOCK_BYTES;
    if (reader_done(message) && is_member(ledger, host) && present_keeper(ledger) == ledger->self)
        buffer_set(&ledger->keeper.offers[host], block);
}

void keeper_free(struct keeper *keeper)
{
    for (unsigned host = 0; host < MAX_HOSTS; host++)
        buffer_free(&keeper->offers[host]);
}

static void offer(struct ledger *ledger, struct span block)
{
    if (present_keeper(ledger) == ledger->self) {
        buffer_set(&ledger->keeper.offers[ledger->self], block);
    } else {
        put_blob(message_begin(ledger, LEDGER_OFFER), block);
        message_post(ledger, host_bit(present_keeper(ledger)));
    }
}

static bool has_chosen(const struct ledger *ledger, const struct checkpoint *checkpoint)
{
    return hosts_have(checkpoint->signatures.hosts, present_keeper(ledger));
}

/* Reads an offer on to its next open entry, and adds that. A false one ends the offer. */
static symphony_status take_next(struct ledger *ledger, struct draft *table, struct reader *offer,
                                 struct block_builder *block, bool *found)
{
    struct signed_entry entry;

    for (*found = false; !*found && block_next(offer, &entry);)
        TRY(entry_is_open(table, present_start(ledger), &entry, found));
    *found = *found && entry_is_signed(&entry, present_members(ledger), &ledger->vetted);
    if (*found)
        block_add(block, &entry);
    return SYMPHONY_OK;
}

/* One entry of each host in turn, and each host comes first in turn: none can crowd another out. */
static symphony_status gather_offers(struct ledger *ledger, struct draft *table, unsigned hosts,
                                     struct block_builder *block)
{
    struct keeper *keeper = &ledger->keeper;
    struct reader offers[MAX_HOSTS];
    unsigned spent = hosts;

    FOR_EACH_HOST (host, hosts)
        offers[host] = block_open(buffer_span(&keeper->offers[host]));
    for (unsigned host = keeper->first; hosts;) {
        bool found;

        host = next_in_turn(hosts, host);
        if (block->count == 0)
            keeper->first = host;
        TRY(take_next(ledger, table, &offers[host], block, &found));
        if (found)
            spent &= ~host_bit(host);
        else
            hosts &= ~host_bit(host);
    }
    FOR_EACH_HOST (host, spent)
        buffer_free(&keeper->offers[host]);
    return block->bytes.failed ? out_of_memory() : SYMPHONY_OK;
}

static void choose(struct ledger *ledger, unsigned hosts)
{
    struct block_builder block = {.bytes.public = true};
    struct draft table;

    draft_init(&table, &ledger->disk, &ledger->head);
    if (damage_check(ledger, &table, gather_offers(ledger, &table, hosts, &block)) &&
        block.count > 0) {
        /* The peers need the last block's signatures before they can take this one. */
        gossip_send(ledger);
        if (chain_vote(ledger, buffer_span(&block.bytes), NULL))
            chain_send_block(ledger, ledger->others, &ledger->pledges.vote,
                             buffer_span(&block.bytes));
    }
    draft_free(&table);
    buffer_free(&block.bytes);
}

static void advance(struct ledger *ledger)
{
    unsigned hosts = 0;

    if (!chain_may_vote(ledger))
        return;
    if (present_keeper(ledger) != ledger->self) {
        keeper_free(&ledger->keeper);
        return;
    }
    if (ledger->pledges.restored)
        return;
    FOR_EACH_HOST (host, present_members(ledger)->hosts)
        if (ledger->keeper.offers[host].length > 0)
            hosts |= host_bit(host);
    if (hosts)
        choose(ledger, hosts);
}

static bool is_away(const struct ledger *ledger, struct ledger_status *status)
{
    unsigned keeper = present_keeper(ledger);
    const struct news *news = &ledger->peers[keeper].news;
    bool is_self = keeper == ledger->self;
    const char *cause;

    if (!is_self && !hosts_have(answering_peers(ledger), keeper))
        cause = "is away: start it";
    else if (!is_self && news->disk_failed)
        cause = "cannot write to its disk: make room there";
    else if (is_self ? ledger->pledges.restored : news->pledges.restored)
        cause = "has a new or restored store, and must first hear every party: start them all";
    else
        return false;
    status->obstacle = REASON_KEEPER_AWAY;
    status->missing = host_bit(keeper);
    snprintf(status->text, sizeof status->text, "party %u, which puts changes in order, %s%s",
             keeper, cause,
             hosts_count(ledger->others) < PARTIES
                 ? ""
                 : ", or have all operators but one run `mpcctl sequencer --keeper N` with the "
                   "number of a party that is up");
    return true;
}

const struct sequencer KEEPER_SEQUENCER = {offer, advance, has_chosen, is_away};
