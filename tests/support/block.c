#include "tests/support/block.h"

#include "tests/support/oracle.h"

const uint8_t KNOWN_KEY[BLOCK_BYTES] = {1, 2, 3}, KNOWN_BLOCK[BLOCK_BYTES] = {4, 5, 6};

struct errand *import_known(struct rig *rig, const char *name, uint32_t flags)
{
    struct object key = key_named(name, SYMPHONY_KEY_AES_128, BLOCK_BYTES, SYMPHONY_IMPORTED);

    key.rules.flags = flags;
    return served(rig, ask_create(rig, &key, NULL, (struct span){KNOWN_KEY, BLOCK_BYTES}));
}

struct errand *encrypt_block(struct rig *rig, const struct object *key)
{
    struct compute_header header = header_for(key, SYMPHONY_AES_ECB, SYMPHONY_ENCRYPT);

    return served(rig, ask_compute(rig, &header, (struct piece){PIECE_LAST, BLOCK_BYTES},
                                   (struct span){KNOWN_BLOCK, BLOCK_BYTES}, NULL));
}

void assert_serves(struct rig *rig, const struct object *key)
{
    uint8_t expected[BLOCK_BYTES];

    oracle_cipher("aes-128-ecb", true, KNOWN_KEY, NULL, (struct span){KNOWN_BLOCK, BLOCK_BYTES},
                  expected);
    ck_assert(span_equal(output_of(encrypt_block(rig, key)), (struct span){expected, BLOCK_BYTES}));
}

void assert_no_alarms(struct rig *rig)
{
    for (unsigned party = 0; party < PARTIES; party++)
        ck_ok(run_status(&rig->ring.players[party].run));
    FOR_EACH_HOST (host, rig->courier.hosts)
        ck_assert_uint_eq(alarms_count(&rig->hosts[host].alarms), 0);
}
