#include "mpcd/ledger/generation.h"

#include "mpcd/ledger/row.h"
#include "proto/codec.h"

void ledger_seed_hash(enum seed_set set, unsigned host, const uint8_t seed[LEDGER_SEED_BYTES],
                      uint8_t hash[DIGEST_BYTES])
{
    const uint8_t place[] = {(uint8_t)set, (uint8_t)host};
    struct digest digest;

    digest_begin(&digest, "symphony ledger seed");
    digest_add(&digest, place, sizeof place);
    digest_add(&digest, seed, LEDGER_SEED_BYTES);
    digest_end(&digest, hash, DIGEST_BYTES);
}

void ledger_generation_name(const struct ledger_generation *generation, uint8_t name[DIGEST_BYTES])
{
    const uint8_t hosts = (uint8_t)generation->hosts;
    struct digest digest;

    digest_begin(&digest, "symphony ledger generation");
    digest_add(&digest, &hosts, sizeof hosts);
    for (unsigned set = 0; set < SEED_SETS; set++)
        FOR_EACH_HOST (host, generation->hosts)
            digest_add(&digest, generation->hashes[set][host], DIGEST_BYTES);
    digest_end(&digest, name, DIGEST_BYTES);
}

void put_generation(struct buffer *buffer, const struct ledger_generation *generation)
{
    put_u8(buffer, (uint8_t)generation->hosts);
    for (unsigned set = 0; set < SEED_SETS; set++)
        FOR_EACH_HOST (host, generation->hosts)
            put_bytes(buffer, generation->hashes[set][host], DIGEST_BYTES);
}

void get_generation(struct reader *reader, struct ledger_generation *generation)
{
    *generation = (struct ledger_generation){.hosts = get_hosts(reader)};
    reader->failed |= hosts_count(generation->hosts) < PARTIES;
    for (unsigned set = 0; set < SEED_SETS; set++)
        FOR_EACH_HOST (host, generation->hosts)
            get_bytes(reader, generation->hashes[set][host], DIGEST_BYTES);
}

const struct held_generation *ledger_newest_generation(const struct ledger_keyring *keyring)
{
    return keyring->count > 0 ? &keyring->generations[keyring->count - 1] : NULL;
}

const struct held_generation *ledger_find_generation(const struct ledger_keyring *keyring,
                                                     const uint8_t name[DIGEST_BYTES])
{
    for (size_t i = keyring->count; i-- > 0;)
        if (digest_equal(keyring->generations[i].name, name))
            return &keyring->generations[i];
    return NULL;
}

const struct ledger_seeds *ledger_find_seeds(const struct ledger_keyring *keyring,
                                             const uint8_t name[DIGEST_BYTES], enum seed_set set)
{
    const struct held_generation *found = ledger_find_generation(keyring, name);

    if (!found || (found->sets[set].held | host_bit(keyring->self)) != found->generation.hosts)
        return NULL;
    return &found->sets[set];
}
