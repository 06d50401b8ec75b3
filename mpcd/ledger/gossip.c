#include "mpcd/ledger/evidence.h"
#include "mpcd/ledger/state.h"

void put_news(struct buffer *buffer, const struct news *news)
{
    put_u8(buffer, news->asks);
    put_u8(buffer, news->ready);
    put_u8(buffer, news->has_old_seeds);
    put_u8(buffer, news->has_released_rows);
    put_u8(buffer, news->disk_failed);
    put_members(buffer, &news->roster);
    put_bytes(buffer, news->generation, DIGEST_BYTES);
    put_pledges(buffer, &news->pledges);
}

void get_news(struct reader *reader, struct news *news)
{
    news->asks = get_flag(reader);
    news->ready = get_flag(reader);
    news->has_old_seeds = get_flag(reader);
    news->has_released_rows = get_flag(reader);
    news->disk_failed = get_flag(reader);
    get_members(reader, &news->roster);
    get_bytes(reader, news->generation, DIGEST_BYTES);
    get_pledges(reader, &news->pledges);
}

unsigned linked_peers(const struct ledger *ledger)
{
    unsigned hosts = 0;

    FOR_EACH_HOST (host, ledger->others)
        if (ledger->peers[host].linked)
            hosts |= host_bit(host);
    return hosts;
}

static bool is_on_chain(const struct ledger *ledger, unsigned host)
{
    const struct pledges *theirs = &ledger->peers[host].news.pledges;

    return ledger->peers[host].heard && is_member(ledger, host) && theirs->founded &&
           id_equal(theirs->table.start.cluster, present_start(ledger)->cluster);
}

unsigned chain_peers(const struct ledger *ledger)
{
    unsigned hosts = 0;

    FOR_EACH_HOST (host, ledger->others)
        if (is_on_chain(ledger, host))
            hosts |= host_bit(host);
    return hosts;
}

unsigned answering_peers(const struct ledger *ledger)
{
    unsigned hosts = 0;

    FOR_EACH_HOST (host, chain_peers(ledger)) {
        const struct peer *peer = &ledger->peers[host];

        if (!peer->unanswered || ledger->now.ms - peer->unanswered_since < PATIENCE_MS)
            hosts |= host_bit(host);
    }
    return hosts;
}

/* A host that has signed a later start may have taken its table since, and is not bound by it. */
static bool acknowledges(const struct news *news, const struct checkpoint *table)
{
    const struct checkpoint *theirs = &news->pledges.table.at;

    return news->ready && theirs->term == table->term && news->pledges.promised == table->term &&
           theirs->height >= table->height;
}

bool table_is_acknowledged(const struct ledger *ledger)
{
    unsigned count = seeds_are_complete(ledger);

    FOR_EACH_HOST (host, chain_peers(ledger))
        count += acknowledges(&ledger->peers[host].news, present_table(ledger));
    return is_in_term(ledger) && count >= present_quorum(ledger);
}

void gossip_hasten(struct ledger *ledger, unsigned host)
{
    ledger->peers[host].ask_delay_ms = TICK_MS;
}

void gossip_spread(struct ledger *ledger)
{
    FOR_EACH_HOST (host, ledger->others) {
        ledger->peers[host].owed = true;
        gossip_hasten(ledger, host);
    }
}

void gossip_receive(struct ledger *ledger, unsigned host, struct reader *message)
{
    struct peer *peer = &ledger->peers[host];
    struct news news;

    get_news(message, &news);
    if (!reader_done(message))
        return;
    if (!peer->heard || !digest_equal(peer->news.generation, news.generation))
        seeds_hasten(ledger, host);
    peer->news = news;
    peer->heard = true;
    peer->unanswered = false;
    peer->table = TABLE_UNCHECKED;
    peer->owed |= news.asks;
    evidence_examine(ledger, &news.pledges.vote);
    evidence_examine(ledger, &news.pledges.table.at);
}

/* True if this host waits for nothing from that one. */
static bool is_in_step(const struct ledger *ledger, unsigned host)
{
    const struct news *news = &ledger->peers[host].news;

    return is_on_chain(ledger, host) && is_in_term(ledger) &&
           acknowledges(news, present_table(ledger)) && !ledger->pledges.vote.signatures.hosts &&
           !news->pledges.vote.signatures.hosts && ledger->waits.count == 0;
}

static void send_news(struct ledger *ledger, unsigned hosts, bool asks)
{
    if (!hosts)
        return;

    struct news news = {
        .asks = asks,
        .ready = is_in_office(ledger) && seeds_are_complete(ledger),
        .has_old_seeds = seeds_has_old(ledger),
        .has_released_rows = ledger->settings.has_released_rows,
        .disk_failed = ledger->disk_failed,
        .roster = ledger->roster,
        .pledges = ledger->pledges,
    };
    memcpy(news.generation, head_newest(&ledger->head), DIGEST_BYTES);
    put_news(message_begin(ledger, LEDGER_NEWS), &news);
    message_post(ledger, hosts);
}

static bool is_to_be_asked(struct ledger *ledger, unsigned host)
{
    struct peer *peer = &ledger->peers[host];
    bool in_step = is_in_step(ledger, host);

    if (!is_due(ledger, peer->asked_at + (in_step ? SLOW_TICK_MS : peer->ask_delay_ms)))
        return false;
    if (!peer->unanswered)
        peer->unanswered_since = ledger->now.ms;
    peer->unanswered = true;
    peer->asked_at = ledger->now.ms;
    peer->ask_delay_ms = (int)min_size(2 * (size_t)peer->ask_delay_ms, SLOW_TICK_MS);
    wake_in(ledger, in_step ? SLOW_TICK_MS : peer->ask_delay_ms);
    return true;
}

void gossip_send(struct ledger *ledger)
{
    unsigned asked = 0, owed = 0;

    FOR_EACH_HOST (host, linked_peers(ledger)) {
        if (is_to_be_asked(ledger, host))
            asked |= host_bit(host);
        else if (ledger->peers[host].owed)
            owed |= host_bit(host);
        ledger->peers[host].owed = false;
    }
    send_news(ledger, asked, true);
    send_news(ledger, owed, false);
}
