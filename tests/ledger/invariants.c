#include <inttypes.h>

#include "mpcd/ledger/seed_record.h"
#include "tests/ledger/machines.h"
#include "tests/ledger/story.h"

#define MOST_FACTS 8192

/* Something that can have only one value for a cluster id, a term and a height. */
struct fact {
    enum { FACT_ROOT, FACT_ROWS, FACT_VOTE, FACT_START } kind;
    unsigned host;
    struct position position;
    uint8_t cluster[ID_BYTES], value[DIGEST_BYTES];
};

static struct fact facts[MOST_FACTS];
static size_t fact_count;
static struct position reached[MAX_HOSTS];

void invariants_begin(void)
{
    fact_count = 0;
    memset(reached, 0, sizeof reached);
}

void invariants_forget(unsigned host)
{
    reached[host] = (struct position){0};
    for (size_t i = 0; i < fact_count; i++)
        if (facts[i].host == host && (facts[i].kind == FACT_VOTE || facts[i].kind == FACT_START))
            facts[i].host = NOBODY + 1;
}

/* A start that it had signed can no longer complete, so it may sign another for that term. */
void invariants_restored(unsigned host)
{
    for (size_t i = 0; i < fact_count; i++)
        if (facts[i].host == host && facts[i].kind == FACT_START)
            facts[i].host = NOBODY + 1;
}

static bool holds(struct fact fact, const uint8_t *cluster, const uint8_t *value)
{
    for (size_t i = fact_count; i-- > 0;)
        if (facts[i].position.height == fact.position.height &&
            facts[i].position.term == fact.position.term && facts[i].kind == fact.kind &&
            facts[i].host == fact.host && id_equal(facts[i].cluster, cluster))
            return digest_equal(facts[i].value, value);
    EXPECT(fact_count < MOST_FACTS, "the hosts go through terms or blocks without end");
    memcpy(fact.cluster, cluster, ID_BYTES);
    memcpy(fact.value, value, DIGEST_BYTES);
    facts[fact_count++] = fact;
    return true;
}

static struct position position_of(unsigned host)
{
    const struct checkpoint *table = present_table(world.host[host].ledger);

    return (struct position){table->term, table->height};
}

static bool is_before(struct position a, struct position b)
{
    return a.term != b.term ? a.term < b.term : a.height < b.height;
}

/* Rule 27: by the time that a restored host counts again, it is as far as it ever was. */
static void reach(unsigned host)
{
    const struct pledges *pledges = &world.host[host].ledger->pledges;

    if (host == story.forgetful && (!pledges->founded || pledges->restored))
        return;
    EXPECT(host == story.unlucky || !is_before(position_of(host), reached[host]),
           "the table of host %u goes back", host);
    reached[host] = position_of(host);
}

/* ---- Rule 22, and invariant 4 ---- */

static void check_news(unsigned from, struct span message)
{
    struct reader body = message_body(message);
    struct news news;

    get_news(&body, &news);
    EXPECT(reader_done(&body), "host %u sends malformed news", from);

    const struct checkpoint *vote = &news.pledges.vote;
    const struct start *start = &news.pledges.proposal;
    reach(from); /* it may have lost power before it could give notice */
    if (from == story.unlucky)
        return;
    if (vote->signatures.hosts)
        EXPECT(holds((struct fact){FACT_VOTE, from, {vote->term, vote->height}}, vote->cluster,
                     vote->signatures.digest),
               "host %u signs two blocks", from);
    if (start->signatures.hosts)
        EXPECT(holds((struct fact){FACT_START, from, {start->term}}, start->cluster,
                     start->signatures.digest),
               "host %u signs two starts", from);
}

static void check_seeds(unsigned from, unsigned to, struct span message)
{
    EXPECT(digest_equal(present_members(world.host[from].ledger)->identities[to],
                        world.host[to].settings.signer.identity),
           "host %u sends seeds to one that is no member", from);
    for (size_t i = 0; i < story.drawn_count; i++)
        for (enum seed_set set = 0; set < SEED_SETS; set++)
            EXPECT(!memmem(message.bytes, message.length, story.drawn[i].sets[set].seeds[to],
                           LEDGER_SEED_BYTES),
                   "host %u is sent its own seed", to);
}

void invariants_sent(unsigned from, unsigned to, struct span message)
{
    static struct buffer last = {.public = true};

    if (message_type(message) == LEDGER_SEEDS)
        check_seeds(from, to, message);
    if (message_type(message) == LEDGER_NEWS && !span_equal(buffer_span(&last), message)) {
        check_news(from, message);
        EXPECT_OK(buffer_set(&last, message));
    }
}

static void check_keyring(unsigned host)
{
    const struct ledger_keyring *keyring = ledger_keyring(world.host[host].ledger);

    for (size_t i = 0; i < story.drawn_count; i++) {
        const struct held_generation *held = ledger_find_generation(keyring, story.drawn[i].name);

        for (enum seed_set set = 0; held && set < SEED_SETS; set++) {
            EXPECT(!hosts_have(held->sets[set].held, host), "host %u has its own seed", host);
            FOR_EACH_HOST (other, held->sets[set].held)
                EXPECT(digest_equal(held->sets[set].seeds[other],
                                    story.drawn[i].sets[set].seeds[other]),
                       "host %u has a false seed", host);
        }
    }
}

/* ---- Invariants 1 and 2 ---- */

/* Reads the logs and names: which deeds show, and how often each request does. */
static void find_deeds(unsigned host, bool shows[MOST_DEEDS])
{
    bool requests[MOST_DEEDS] = {0};
    struct ledger_row row;

    for (unsigned number = 0; number < LOGS + NAMES; number++) {
        host_row(host, number, &row);
        for (size_t i = 0; i < row.value.length; i++) {
            size_t deed = row.value.bytes[i];

            EXPECT(deed < story.deed_count, "host %u has a row that no trio signed", host);
            EXPECT(!requests[story.deeds[deed].request], "a request has applied twice");
            shows[deed] = requests[story.deeds[deed].request] = true;
        }
    }
}

static void check_verdicts(unsigned host)
{
    bool shows[MOST_DEEDS] = {0};

    find_deeds(host, shows);
    for (size_t i = 0; i < story.deed_count; i++) {
        const struct deed *deed = &story.deeds[i];

        if (!(deed->applied || deed->failed) || is_before(position_of(host), deed->told_at))
            continue;
        EXPECT(!deed->failed || !shows[i], "entry %zu failed, and host %u has it", i, host);
        if (deed->applied && deed->kind == DEED_APPEND)
            EXPECT(shows[i], "entry %zu was acknowledged, and host %u has lost it", i, host);
        if (deed->applied && deed->kind == DEED_DELETE)
            EXPECT(!shows[deed->deleted], "host %u has a name that entry %zu deleted", host, i);
    }
}

static void check_rows(unsigned host)
{
    const struct ledger *ledger = world.host[host].ledger;
    const struct ledger_keyring *keyring = ledger_keyring(ledger);
    uint64_t counts[LEDGER_MAX_GENERATIONS + 1] = {0};
    uint8_t contents[DIGEST_BYTES];
    struct span key, value;
    struct digest digest;
    struct ledger_row row;
    size_t rows = 0;

    digest_begin(&digest, "test rows");
    for (; memory_disk_nth(&world.host[host].disk, SHELF_ROWS, rows, &key, &value); rows++) {
        digest_add(&digest, value.bytes, value.length);
        EXPECT(ledger_row_decode(value, &row), "host %u has a malformed row", host);

        size_t generation = head_find(&ledger->head, row.generation);
        EXPECT(generation < keyring->count || digest_is_zero(row.generation),
               "a row is under no generation of the table");
        counts[generation]++;
    }
    digest_end(&digest, contents, DIGEST_BYTES);
    EXPECT(holds((struct fact){FACT_ROWS, 0, position_of(host)}, present_table(ledger)->cluster,
                 contents),
           "host %u has other rows than another at its height", host);
    EXPECT(rows == ledger->head.rows, "the rows are miscounted");
    for (size_t i = 0; i < keyring->count; i++)
        EXPECT(counts[i] == keyring->generations[i].rows, "a generation's rows are miscounted");
}

void invariants_check(unsigned host)
{
    check_rows(host);
    check_verdicts(host);
    check_keyring(host);
}

static void check_table(unsigned host)
{
    const struct checkpoint *table = present_table(world.host[host].ledger);

    EXPECT(holds((struct fact){FACT_ROOT, 0, position_of(host)}, table->cluster, table->root),
           "host %u has another root than another at its height", host);
    reach(host);

    /* One chain to a term, unless a cheater has left a host on a founding that is never used. */
    static const uint8_t any[ID_BYTES];
    uint8_t cluster[DIGEST_BYTES] = {0};
    memcpy(cluster, table->cluster, ID_BYTES);
    if (story.first_cheater == NOBODY || table->height > 0)
        EXPECT(holds((struct fact){FACT_START, NOBODY, {table->term}}, any, cluster),
               "host %u is on a chain of its own", host);
    if (host != story.damaged)
        invariants_check(host);
}

/* Every trio must have an honest host that knows, and has the seeds that it needs to. */
static void check_spread(unsigned teller)
{
    struct members present = machines(world.hosts);
    struct position told_at = position_of(teller);
    unsigned ignorant = 0;

    FOR_EACH_HOST (host, members_shared(&present, present_members(world.host[teller].ledger)))
        ignorant +=
            host == story.cheater || host == story.unlucky || is_before(reached[host], told_at);
    EXPECT(ignorant < PARTIES, "a trio knows nothing of an acknowledged change");
}

void invariants_decided(unsigned host, uint64_t tag, const struct ledger_verdict *verdict)
{
    struct reader outcome = reader_of(verdict->outcome);
    size_t number = verdict->fate == FATE_APPLIED ? get_u64(&outcome) : tag;
    bool is_awaited = story.deeds[tag].request == tag && story.deeds[tag].kind == DEED_APPEND;

    if (verdict->fate == FATE_UNKNOWN)
        return;
    EXPECT(number < story.deed_count && story.deeds[number].request == story.deeds[tag].request,
           "entry %" PRIu64 " gets another request's outcome", tag);
    EXPECT(number == tag || verdict->repeated, "a repeated request is not said to be one");

    /* A wait for a stored outcome has the tag of the request's first entry. */
    struct deed *deed = &story.deeds[number];
    if (verdict->fate == FATE_FAILED && is_awaited && verdict->reason == REASON_OLD_TERM)
        return;
    if (!deed->applied && !deed->failed)
        deed->told_at = position_of(host);
    deed->applied |= verdict->fate == FATE_APPLIED;
    deed->failed |= verdict->fate == FATE_FAILED;
    EXPECT(!(deed->applied && deed->failed), "entry %zu both applies and fails", number);
    check_spread(host);
    FOR_EACH_HOST (other, hosts_up() & honest_hosts() & ~host_bit(story.damaged))
        check_verdicts(other);
}

void invariants_noticed(unsigned host, enum ledger_event event, unsigned about)
{
    if (event == EVENT_TABLE)
        check_table(host);
    if (event == EVENT_KEYRING)
        check_keyring(host);
    if (event == EVENT_CHEATER)
        EXPECT(about == story.first_cheater, "host %u names the honest host %u", host, about);
    if (event == EVENT_DAMAGE)
        EXPECT(host == story.damaged, "host %u has damaged its own table", host);
}
