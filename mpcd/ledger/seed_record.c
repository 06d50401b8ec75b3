#include "mpcd/ledger/seed_record.h"

#include "mpcd/ledger/row.h"
#include "proto/codec.h"

void put_seeds(struct buffer *buffer, const struct ledger_seeds *seeds, unsigned hosts)
{
    put_u8(buffer, (uint8_t)(seeds->held & hosts));
    FOR_EACH_HOST (host, seeds->held & hosts)
        put_bytes(buffer, seeds->seeds[host], LEDGER_SEED_BYTES);
}

void get_seeds(struct reader *reader, struct ledger_seeds *seeds)
{
    *seeds = (struct ledger_seeds){.held = get_hosts(reader)};
    FOR_EACH_HOST (host, seeds->held)
        get_bytes(reader, seeds->seeds[host], LEDGER_SEED_BYTES);
}

void seeds_take(struct ledger_seeds *into, const struct ledger_seeds *from, unsigned hosts,
                const struct ledger_generation *generation, enum seed_set set)
{
    uint8_t hash[DIGEST_BYTES];

    FOR_EACH_HOST (host, from->held & hosts & generation->hosts) {
        ledger_seed_hash(set, host, from->seeds[host], hash);
        if (!digest_equal(hash, generation->hashes[set][host]))
            continue;
        memcpy(into->seeds[host], from->seeds[host], LEDGER_SEED_BYTES);
        into->held |= host_bit(host);
    }
}

void seed_record_load(const struct ledger_disk *disk, struct span name, struct seed_record *record)
{
    struct buffer bytes = {0};
    bool found = disk->get(disk->context, SHELF_SEEDS, name, &bytes) == SYMPHONY_OK;
    struct reader reader = reader_of(buffer_span(&bytes));

    get_format(&reader);
    get_bytes(&reader, record->cluster, ID_BYTES);
    record->term = get_u64(&reader);
    record->time = get_u64(&reader);
    for (enum seed_set set = 0; set < SEED_SETS; set++)
        get_seeds(&reader, &record->sets[set]);
    if (!found || !reader_done(&reader))
        sodium_memzero(record, sizeof *record);
    buffer_free(&bytes);
}

symphony_status seed_record_store(const struct ledger_disk *disk, const uint8_t name[DIGEST_BYTES],
                                  const struct seed_record *record)
{
    struct buffer bytes = {0};
    unsigned held = 0;

    put_format(&bytes);
    put_bytes(&bytes, record->cluster, ID_BYTES);
    put_u64(&bytes, record->term);
    put_u64(&bytes, record->time);
    for (enum seed_set set = 0; set < SEED_SETS; set++) {
        put_seeds(&bytes, &record->sets[set], record->sets[set].held);
        held |= record->sets[set].held;
    }

    bool failed = bytes.failed;
    if (held)
        disk->put(disk->context, SHELF_SEEDS, digest_span(name), buffer_span(&bytes));
    else
        disk->remove(disk->context, SHELF_SEEDS, digest_span(name));
    buffer_free(&bytes);
    return failed ? out_of_memory() : SYMPHONY_OK;
}
