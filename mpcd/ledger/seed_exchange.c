#include "mpcd/ledger/seed_record.h"
#include "mpcd/ledger/state.h"

void seeds_hasten(struct ledger *ledger, unsigned host)
{
    ledger->seeds.ask_at[host] = 0;
}

static bool lacks_any(const struct ledger *ledger, size_t generation)
{
    return seeds_lacking(ledger, generation, SEEDS_TABLE) ||
           seeds_lacking(ledger, generation, SEEDS_STREAMS) ||
           seeds_lacking(ledger, generation, SEEDS_LEASES);
}

void seeds_ask(struct ledger *ledger)
{
    const struct ledger_keyring *keyring = ledger_keyring(ledger);
    unsigned asked = 0;
    uint16_t count = 0;

    for (size_t i = 0; i < keyring->count; i++)
        count += lacks_any(ledger, i);
    FOR_EACH_HOST (host, count > 0 ? chain_peers(ledger) : 0) {
        if (!is_due(ledger, ledger->seeds.ask_at[host]))
            continue;
        asked |= host_bit(host);
        ledger->seeds.ask_at[host] =
            wake_in(ledger, seeds_are_complete(ledger) ? SLOW_TICK_MS : 2 * TICK_MS);
    }
    if (!asked)
        return;

    struct buffer *message = message_begin(ledger, LEDGER_WANT_SEEDS);
    put_u16(message, count);
    for (size_t i = 0; i < keyring->count; i++) {
        if (!lacks_any(ledger, i))
            continue;
        put_bytes(message, keyring->generations[i].name, DIGEST_BYTES);
        for (enum seed_set set = 0; set < SEED_SETS; set++)
            put_u8(message, (uint8_t)seeds_lacking(ledger, i, set));
    }
    message_post(ledger, asked);
}

/* Rule 17: whatever a host asks for, never its own seed. And none at all unless the table lists the
 * generation, and the generation the host's number. */
static unsigned seeds_for(const struct held_generation *held, unsigned host)
{
    return held && hosts_have(held->generation.hosts, host) ? ~host_bit(host) : 0;
}

/* Answers for one generation, and says whether any seed was in that. */
static bool put_wanted(const struct ledger *ledger, unsigned host, struct reader *message,
                       struct buffer *answer)
{
    uint8_t name[DIGEST_BYTES];
    unsigned given[SEED_SETS], any = 0;

    get_bytes(message, name, DIGEST_BYTES);

    const struct held_generation *held = ledger_find_generation(ledger_keyring(ledger), name);
    for (enum seed_set set = 0; set < SEED_SETS; set++) {
        given[set] = get_hosts(message) & seeds_for(held, host);
        any |= held ? given[set] & held->sets[set].held : 0;
    }
    if (!any)
        return false;
    put_bytes(answer, name, DIGEST_BYTES);
    for (enum seed_set set = 0; set < SEED_SETS; set++)
        put_seeds(answer, &held->sets[set], given[set]);
    return true;
}

void seeds_serve(struct ledger *ledger, unsigned host, struct reader *message)
{
    struct buffer *answer = message_begin(ledger, LEDGER_SEEDS);
    bool any = false;

    for (size_t count = get_count(message, LEDGER_MAX_GENERATIONS); count > 0; count--)
        any |= put_wanted(ledger, host, message, answer);

    /* A newcomer is a member only once its term has started. */
    bool allowed = any && reader_done(message) && is_member(ledger, host);
    message_post(ledger, allowed ? host_bit(host) : 0);
    if (allowed)
        notify(ledger, EVENT_SEEDS_SENT, host);
}

static void take_generation(struct ledger *ledger, struct reader *message)
{
    struct ledger_seeds sent[SEED_SETS], sets[SEED_SETS];
    uint8_t name[DIGEST_BYTES];
    bool gained = false;

    get_bytes(message, name, DIGEST_BYTES);
    for (enum seed_set set = 0; set < SEED_SETS; set++)
        get_seeds(message, &sent[set]);

    size_t generation = head_find(&ledger->head, name);
    if (!message->failed && generation < ledger_keyring(ledger)->count) {
        const struct held_generation *held = &ledger_keyring(ledger)->generations[generation];

        for (enum seed_set set = 0; set < SEED_SETS; set++) {
            sets[set] = held->sets[set];
            seeds_take(&sets[set], &sent[set], seeds_lacking(ledger, generation, set),
                       &held->generation, set);
            gained |= sets[set].held != held->sets[set].held;
        }
    }
    if (gained)
        seeds_replace(ledger, generation, sets);
    sodium_memzero(sent, sizeof sent);
    sodium_memzero(sets, sizeof sets);
}

void seeds_receive(struct ledger *ledger, unsigned host, struct reader *message)
{
    for (size_t i = 0; i < LEDGER_MAX_GENERATIONS && !message->failed && message->rest.length > 0;
         i++)
        take_generation(ledger, message);
    notify(ledger, EVENT_SEEDS_SENT, host);
}
