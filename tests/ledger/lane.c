#include "tests/ledger/lane.h"

#include <endian.h>

void row_key(unsigned number, uint8_t key[LEDGER_KEY_BYTES])
{
    digest_of(key, "test row", (struct span){(const uint8_t *)&number, sizeof number});
}

bool host_row(unsigned host, unsigned number, struct ledger_row *row)
{
    uint8_t key[LEDGER_KEY_BYTES];
    struct span stored;

    row_key(number, key);
    if (memory_disk_get(&world.host[host].disk, SHELF_ROWS, digest_span(key), &stored) &&
        ledger_row_decode(stored, row))
        return true;
    *row = (struct ledger_row){0};
    return false;
}

void change_begin(struct change *change, unsigned proposer, unsigned trio, uint64_t request,
                  uint64_t tag)
{
    struct ledger_entry *entry = &change->entry;
    struct ledger_standing standing;
    uint64_t outcome = htobe64(tag);

    ledger_standing(world.host[proposer].ledger, &standing);
    *entry = (struct ledger_entry){ENTRY_CHANGE,
                                   .term = standing.term,
                                   .time = host_time(proposer).seconds,
                                   .trio = trio,
                                   .outcome = {change->outcome, sizeof change->outcome},
                                   .reads = change->reads,
                                   .writes = change->writes};
    memcpy(entry->cluster, standing.cluster, ID_BYTES);
    memcpy(entry->generation, standing.generation, DIGEST_BYTES);
    memcpy(entry->request, &request, sizeof request);
    memcpy(change->outcome, &outcome, sizeof outcome);
}

static void stored_digest(unsigned host, const uint8_t *key, uint8_t digest[DIGEST_BYTES])
{
    struct span stored;

    memset(digest, 0, DIGEST_BYTES);
    if (memory_disk_get(&world.host[host].disk, SHELF_ROWS, digest_span(key), &stored))
        ledger_row_digest(stored, digest);
}

void change_read(struct change *change, unsigned host, unsigned number)
{
    struct ledger_read *read = &change->reads[change->entry.read_count++];

    row_key(number, read->key);
    stored_digest(host, read->key, read->digest);
}

void change_write(struct change *change, unsigned number, struct span value)
{
    struct ledger_write *write = &change->writes[change->entry.write_count++];

    *write = (struct ledger_write){{.kind = 1, .value = value}, .remove = value.length == 0};
    row_key(number, write->row.key);
    memcpy(write->row.generation, change->entry.generation, DIGEST_BYTES);
}

bool change_suits(const struct change *change, unsigned host)
{
    const struct ledger_entry *entry = &change->entry;
    struct ledger_standing standing;
    uint8_t digest[DIGEST_BYTES];

    ledger_standing(world.host[host].ledger, &standing);
    for (size_t i = 0; i < entry->read_count; i++) {
        stored_digest(host, entry->reads[i].key, digest);
        if (!digest_equal(digest, entry->reads[i].digest))
            return false;
    }
    return standing.may_serve && standing.term == entry->term &&
           id_equal(standing.cluster, entry->cluster) &&
           digest_equal(standing.generation, entry->generation) &&
           ledger_entry_check_time(entry->time, 0, host_time(host).seconds) == SYMPHONY_OK;
}

void change_encode(struct change *change)
{
    EXPECT_OK(ledger_entry_encode(&change->entry, &change->body));
}

void change_sign(struct change *change)
{
    unsigned party = 0;

    change_encode(change);
    FOR_EACH_HOST (host, change->entry.trio)
        ledger_entry_sign(&world.host[host].settings.signer, buffer_span(&change->body),
                          change->signatures.of[party++]);
}

symphony_status change_submit(const struct change *change, unsigned host, uint64_t tag)
{
    host_wake(host);
    return ledger_submit(world.host[host].ledger, buffer_span(&change->body), &change->signatures,
                         tag);
}

struct signed_entry change_signed(const struct change *change)
{
    struct signed_entry entry = {.signatures = change->signatures};

    EXPECT(entry_decode(buffer_span(&change->body), &entry), "the entry is malformed");
    return entry;
}

void generation_draw_for(struct drawn *drawn, unsigned hosts)
{
    *drawn = (struct drawn){.generation.hosts = hosts};
    for (enum seed_set set = 0; set < SEED_SETS; set++) {
        drawn->sets[set].held = hosts;
        FOR_EACH_HOST (host, hosts) {
            draw_bytes(drawn->sets[set].seeds[host], LEDGER_SEED_BYTES);
            ledger_seed_hash(set, host, drawn->sets[set].seeds[host],
                             drawn->generation.hashes[set][host]);
        }
    }
    ledger_generation_name(&drawn->generation, drawn->name);
}

void generation_draw(struct drawn *drawn)
{
    generation_draw_for(drawn, world.hosts);
}

void generation_share(const struct drawn *drawn, unsigned host, struct ledger_seeds sets[SEED_SETS])
{
    for (enum seed_set set = 0; set < SEED_SETS; set++) {
        sets[set] = drawn->sets[set];
        sets[set].held &= ~host_bit(host);
        memset(sets[set].seeds[host], 0, LEDGER_SEED_BYTES);
    }
}

symphony_status change_generation(struct change *change, const struct drawn *drawn, unsigned hosts)
{
    struct ledger_seeds sets[SEED_SETS];

    change->entry.kind = ENTRY_GENERATION;
    change->entry.drawn = drawn->generation;
    change_encode(change);
    FOR_EACH_HOST (host, hosts) {
        generation_share(drawn, host, sets);
        host_wake(host);
        TRY(ledger_keep_seeds(world.host[host].ledger, buffer_span(&change->body), sets));
    }
    return SYMPHONY_OK;
}
