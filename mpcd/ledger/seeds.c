#include "mpcd/ledger/execute.h"
#include "mpcd/ledger/seed_record.h"
#include "mpcd/ledger/state.h"

#define HOUR_SECONDS 3600

/* The table's generations, and as many again that were drawn and have not applied. */
#define MOST_RECORDS (2 * LEDGER_MAX_GENERATIONS)

const struct ledger_keyring *ledger_keyring(const struct ledger *ledger)
{
    return &ledger->seeds.keyring;
}

static void keyring_changed(struct ledger *ledger)
{
    gossip_spread(ledger);
    notify(ledger, EVENT_KEYRING, ledger->self);
}

/* The seeds that this host is to hold. It has none of a generation from before it was added. */
static unsigned own_share(const struct ledger *ledger, const struct ledger_generation *generation)
{
    return hosts_have(generation->hosts, ledger->self) ? generation->hosts & ~host_bit(ledger->self)
                                                       : 0;
}

/* ---- Following the table ---- */

static void load_generation(struct ledger *ledger, const uint8_t name[DIGEST_BYTES],
                            struct held_generation *held)
{
    struct seed_record record;
    struct draft table;

    sodium_memzero(held, sizeof *held);
    memcpy(held->name, name, DIGEST_BYTES);
    draft_init(&table, &ledger->disk, &ledger->head);
    damage_check(ledger, &table, generation_get(&table, name, &held->generation));
    draft_free(&table);
    seed_record_load(&ledger->disk, digest_span(name), &record);
    for (enum seed_set set = 0; set < SEED_SETS; set++)
        seeds_take(&held->sets[set], &record.sets[set], own_share(ledger, &held->generation),
                   &held->generation, set);
    sodium_memzero(&record, sizeof record);
}

void seeds_follow_table(struct ledger *ledger)
{
    struct seeds *seeds = &ledger->seeds;
    struct ledger_keyring *keyring = &seeds->keyring;
    const struct head *head = &ledger->head;
    bool changed = keyring->count != head->generation_count;

    for (size_t i = 0; i < head->generation_count; i++) {
        struct held_generation *held = &keyring->generations[i];

        if (!held->generation.hosts || !digest_equal(held->name, head->generations[i].name)) {
            load_generation(ledger, head->generations[i].name, held);
            seeds->settled = min_size(seeds->settled, i > 0 ? i - 1 : 0);
            changed = true;
        }
        held->rows = head->generations[i].rows;
    }
    for (size_t i = head->generation_count; i < keyring->count; i++)
        sodium_memzero(&keyring->generations[i], sizeof keyring->generations[i]);
    keyring->count = head->generation_count;
    seeds->tidied = false;
    if (!changed)
        return;
    seeds->has_unlisted = true;
    FOR_EACH_HOST (host, ledger->others)
        seeds_hasten(ledger, host);
    keyring_changed(ledger);
}

/* ---- What is to be held ---- */

/* A host that was removed or replaced may have been robbed, so its lease seeds go soon after the
 * next refresh. */
static bool leases_have_lapsed(const struct ledger *ledger, size_t generation)
{
    const struct listed_generation *listed = &ledger->head.generations[generation];
    uint64_t now = ledger->now.seconds;

    return (listed->exposed && now >= listed->exposed + HOUR_SECONDS) ||
           now >= listed->superseded + ledger->settings.lease_seconds;
}

static bool is_wanted(const struct ledger *ledger, size_t generation, enum seed_set set)
{
    if (generation + 1 == ledger->head.generation_count)
        return true;
    if (set == SEEDS_TABLE)
        return head_uses(&ledger->head, generation);
    if (set == SEEDS_STREAMS)
        return ledger->now.seconds < ledger->head.generations[generation].superseded + HOUR_SECONDS;
    return !leases_have_lapsed(ledger, generation);
}

unsigned seeds_lacking(const struct ledger *ledger, size_t generation, enum seed_set set)
{
    const struct held_generation *held = &ledger->seeds.keyring.generations[generation];
    unsigned lacking = own_share(ledger, &held->generation) & ~held->sets[set].held;

    return lacking && is_wanted(ledger, generation, set) ? lacking : 0;
}

bool seeds_are_complete(const struct ledger *ledger)
{
    const struct ledger_keyring *keyring = &ledger->seeds.keyring;

    for (size_t i = 0; i < keyring->count; i++) {
        if (!head_uses(&ledger->head, i))
            continue;
        if (!keyring->generations[i].generation.hosts || seeds_lacking(ledger, i, SEEDS_TABLE))
            return false;
        if (i + 1 == keyring->count &&
            (seeds_lacking(ledger, i, SEEDS_STREAMS) || seeds_lacking(ledger, i, SEEDS_LEASES)))
            return false;
    }
    return ledger->has_head;
}

unsigned seeds_holders(const struct ledger *ledger)
{
    const struct ledger_keyring *keyring = &ledger->seeds.keyring;
    unsigned hosts = present_members(ledger)->hosts;

    for (size_t i = 0; i < keyring->count; i++)
        if (head_uses(&ledger->head, i))
            hosts &= keyring->generations[i].generation.hosts;
    return hosts;
}

bool seeds_refresh_is_due(const struct ledger *ledger)
{
    const struct head *head = &ledger->head;

    for (size_t i = 0; i < head->generation_count; i++)
        if (head_uses(head, i) && head->generations[i].term < present_start(ledger)->members_since)
            return true;
    return false;
}

bool seeds_has_old(const struct ledger *ledger)
{
    const struct ledger_keyring *keyring = &ledger->seeds.keyring;

    for (size_t i = 0; i + 1 < keyring->count; i++)
        if (keyring->generations[i].sets[SEEDS_TABLE].held ||
            !keyring->generations[i].generation.hosts)
            return true;
    return false;
}

bool seeds_are_stored(const struct ledger *ledger, const uint8_t name[DIGEST_BYTES], unsigned hosts)
{
    struct seed_record record;

    seed_record_load(&ledger->disk, digest_span(name), &record);

    unsigned held = record.sets[SEEDS_TABLE].held;
    sodium_memzero(&record, sizeof record);
    return (held & hosts) == hosts;
}

/* ---- Storing ---- */

symphony_status seeds_replace(struct ledger *ledger, size_t generation,
                              const struct ledger_seeds sets[SEED_SETS])
{
    struct held_generation *held = &ledger->seeds.keyring.generations[generation];
    struct seed_record record = {0};

    memcpy(record.sets, sets, sizeof record.sets);
    writing_begin(ledger);

    symphony_status status =
        writing_end(ledger, seed_record_store(&ledger->disk, held->name, &record));
    sodium_memzero(&record, sizeof record);
    TRY(status);
    memcpy(held->sets, sets, sizeof held->sets);
    keyring_changed(ledger);
    return SYMPHONY_OK;
}

/* In a transaction. The record comes without seeds, and is wiped. */
static symphony_status store_drawn(struct ledger *ledger, struct seed_record *record,
                                   const struct ledger_generation *generation,
                                   const struct ledger_seeds sets[SEED_SETS])
{
    uint8_t name[DIGEST_BYTES];
    unsigned share = own_share(ledger, generation);
    bool fit = generation->hosts == (ledger->roster.hosts | ledger->pledges.gone);

    for (enum seed_set set = 0; set < SEED_SETS; set++) {
        seeds_take(&record->sets[set], &sets[set], share, generation, set);
        fit &= sets[set].held == share && record->sets[set].held == share;
    }
    ledger_generation_name(generation, name);
    ledger->seeds.has_unlisted = true;

    symphony_status status =
        fit ? seed_record_store(&ledger->disk, name, record)
            : fail(SYMPHONY_E_USAGE, "the seeds are not those that this host is to hold");
    sodium_memzero(record, sizeof *record);
    return status;
}

static size_t count_records(const struct ledger *ledger)
{
    struct buffer name = {.public = true};
    size_t count = 0;

    while (shelf_next(&ledger->disk, SHELF_SEEDS, &name))
        count++;
    buffer_free(&name);
    return count;
}

symphony_status ledger_keep_seeds(struct ledger *ledger, struct span body,
                                  const struct ledger_seeds sets[SEED_SETS])
{
    struct signed_entry entry = {0};

    if (!entry_decode(body, &entry) || entry.fields.kind != ENTRY_GENERATION)
        return fail(SYMPHONY_E_USAGE, "the entry draws no generation");
    if (count_records(ledger) >= MOST_RECORDS)
        return fail(SYMPHONY_E_UNAVAILABLE,
                    "too many refreshes have failed lately: try again in an hour");

    struct seed_record record = {.term = entry.fields.term, .time = entry.fields.time};
    memcpy(record.cluster, entry.fields.cluster, ID_BYTES);
    writing_begin(ledger);
    return writing_end(ledger, store_drawn(ledger, &record, &entry.fields.drawn, sets));
}

/* ---- Wiping ---- */

/* Whether the entry or the attempt that a record was drawn for can no longer apply. */
static bool is_dead(const struct ledger *ledger, const struct seed_record *record)
{
    const struct start *proposal = &ledger->pledges.proposal;

    if (!ledger->pledges.founded)
        return !proposal->signatures.hosts || !id_equal(record->cluster, proposal->cluster);
    return !id_equal(record->cluster, present_start(ledger)->cluster) ||
           entry_has_lapsed(&ledger->head, present_start(ledger), record->term, record->time);
}

/* Counts the unlisted records that are dead, and those that are not. It removes the former if asked
 * to, which must be in a transaction. */
static size_t sift_unlisted(struct ledger *ledger, bool remove, size_t *living)
{
    struct buffer name = {.public = true};
    struct seed_record record;
    size_t dead = 0;

    for (*living = 0; shelf_next(&ledger->disk, SHELF_SEEDS, &name);) {
        if (name.length == DIGEST_BYTES &&
            ledger_find_generation(ledger_keyring(ledger), name.bytes))
            continue;
        seed_record_load(&ledger->disk, buffer_span(&name), &record);
        if (!is_dead(ledger, &record)) {
            ++*living;
            continue;
        }
        dead++;
        if (remove)
            ledger->disk.remove(ledger->disk.context, SHELF_SEEDS, buffer_span(&name));
    }
    sodium_memzero(&record, sizeof record);
    buffer_free(&name);
    return dead;
}

symphony_status seeds_store_attempt(struct ledger *ledger, const uint8_t cluster[ID_BYTES],
                                    const struct ledger_generation *generation,
                                    const struct ledger_seeds sets[SEED_SETS])
{
    struct seed_record record = {0};
    size_t living;

    sift_unlisted(ledger, true, &living);
    memcpy(record.cluster, cluster, ID_BYTES);
    return store_drawn(ledger, &record, generation, sets);
}

static symphony_status wipe_unlisted(struct ledger *ledger)
{
    size_t living;

    if (sift_unlisted(ledger, false, &living) > 0) {
        writing_begin(ledger);
        sift_unlisted(ledger, true, &living);
        TRY(writing_end(ledger, SYMPHONY_OK));
        notify(ledger, EVENT_SEEDS_WIPED, ledger->self);
    }
    ledger->seeds.has_unlisted = living > 0;
    return SYMPHONY_OK;
}

/* A new term could bring rows back, so table seeds go only while the table is acknowledged. */
static void wipe_unwanted(struct ledger *ledger, size_t generation, bool acknowledged)
{
    const struct held_generation *held = &ledger->seeds.keyring.generations[generation];
    struct ledger_seeds sets[SEED_SETS];
    unsigned unwanted = 0;

    for (enum seed_set set = 0; set < SEED_SETS; set++)
        if (held->sets[set].held && !is_wanted(ledger, generation, set) &&
            (acknowledged || set != SEEDS_TABLE))
            unwanted |= 1U << set;
    if (!unwanted)
        return;
    for (enum seed_set set = 0; set < SEED_SETS; set++)
        sets[set] = unwanted & 1U << set ? (struct ledger_seeds){0} : held->sets[set];
    if (seeds_replace(ledger, generation, sets) == SYMPHONY_OK)
        notify(ledger, EVENT_SEEDS_WIPED, ledger->self);
    sodium_memzero(sets, sizeof sets);
}

void seeds_tidy(struct ledger *ledger)
{
    struct seeds *seeds = &ledger->seeds;
    bool acknowledged = table_is_acknowledged(ledger);

    if (acknowledged && seeds->keyring.count > 0)
        seeds->settled = seeds->keyring.count - 1;
    for (size_t i = 0; i < min_size(seeds->settled, seeds->keyring.count); i++)
        wipe_unwanted(ledger, i, acknowledged);
    if (acknowledged && seeds->has_unlisted && !seeds->tidied)
        seeds->tidied = wipe_unlisted(ledger) == SYMPHONY_OK;
}
