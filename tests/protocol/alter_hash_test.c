/* Every altered message is caught: the hashes, and all that is built on them. */
#include "tests/support/alter.h"
#include "tests/support/oracle.h"

static uint8_t value[32], message[256];
static struct object key;

static struct rig *with_key(void)
{
    struct rig *rig = rig_new(NULL);
    struct object object = key_named("k", SYMPHONY_KEY_SECRET, sizeof value, SYMPHONY_IMPORTED);

    fill_random(value, sizeof value);
    fill_random(message, sizeof message);
    object.rules.usages |= WRAP_USAGES;
    key = rig_import(rig, object, value);
    return rig;
}

/* Mechanisms on one core share a batch, and so each of its messages. */
static const symphony_mechanism BATCHES[][MAX_ERRANDS] = {
    {SYMPHONY_SHA256},
    {SYMPHONY_SHA384, SYMPHONY_SHA512},
    {SYMPHONY_SHA3_256, SYMPHONY_SHA3_384, SYMPHONY_SHA3_512},
    {SYMPHONY_HMAC_SHA1},
    {SYMPHONY_HMAC_SHA256},
    {SYMPHONY_HMAC_SHA384, SYMPHONY_HMAC_SHA512},
    {SYMPHONY_HMAC_SHA3_256, SYMPHONY_HMAC_SHA3_384, SYMPHONY_HMAC_SHA3_512},
    {SYMPHONY_KMAC_128, SYMPHONY_KMAC_256},
};

START_TEST(in_each_hash_and_mac)
{
    struct rig *rig = with_key();
    struct span text = {message, 20};

    for (const symphony_mechanism *id = BATCHES[_i]; *id; id++) {
        bool keyless = mechanism_find(*id)->family == FAMILY_HASH;
        struct compute_header header =
            header_for(keyless ? NULL : &key, *id, keyless ? SYMPHONY_HASH : SYMPHONY_MAC);

        ask_compute(rig, &header, (struct piece){PIECE_LAST, text.length}, text, NULL);
    }
    rig_run(rig);
    for (size_t i = 0; i < rig->count; i++) {
        const struct mechanism *mechanism = mechanism_find(BATCHES[_i][i]);
        uint8_t tag[64];

        oracle_tag(mechanism, (struct span){value, sizeof value}, text, tag);
        ck_assert(
            span_equal(output_of(&rig->errands[i]), (struct span){tag, mechanism->tag_bytes}));
    }
    alter_every_message(rig, (struct trial){0});
}
END_TEST

static void empty_caches(struct rig *rig)
{
    for (unsigned party = 0; party < PARTIES; party++)
        cache_forget(rig->hosts[party].store.cache, key.id);
}

START_TEST(in_the_keying_and_verdict_of_a_mac)
{
    struct rig *rig = with_key();
    struct compute_header header =
        header_for(&key, _i ? SYMPHONY_KMAC_128 : SYMPHONY_HMAC_SHA3_256, SYMPHONY_VERIFY);

    oracle_tag(header.mechanism, (struct span){value, sizeof value}, (struct span){message, 20},
               message + 20);
    ask_compute(rig, &header, (struct piece){PIECE_LAST, 20},
                (struct span){message, 20 + header.tag_bytes}, NULL);
    rig_run(rig);
    ck_assert(span_equal(reply_of(rig->errands, 0).public_part, span_of_text("\1")));
    alter_every_message(rig, (struct trial){empty_caches});
}
END_TEST

START_TEST(in_absorbing_saving_and_restoring_a_state)
{
    struct rig *rig = with_key();
    struct compute_header header = header_for(&key, SYMPHONY_KMAC_256, SYMPHONY_MAC);
    size_t block = mechanism_block(header.mechanism);
    struct errand *errand = ask_compute(rig, &header, (struct piece){PIECE_MORE, block},
                                        (struct span){message, block}, NULL);

    for (int stage = 0; stage < _i; stage++) {
        rig_serve(rig);
        if (stage == 0)
            ask_compute(rig, &header, (struct piece){PIECE_SAVE}, (struct span){0}, errand);
        else
            ask_compute(rig, &header, (struct piece){PIECE_RESTORE, .position = block},
                        output_of(errand), NULL);
    }
    rig_run(rig);
    alter_every_message(rig, (struct trial){0});
}
END_TEST

START_TEST(in_a_file_key_and_the_tweaked_wrap)
{
    struct rig *rig = with_key();
    struct compute_header header = _i ? header_for(&key, SYMPHONY_TWEAKED_WRAP, SYMPHONY_WRAP)
                                      : header_for(&key, SYMPHONY_SEALED_FILE, SYMPHONY_SEAL);
    struct piece piece = {PIECE_LAST, _i ? 16 : 0, .iv = {message, header.mechanism->iv_bytes}};

    if (_i)
        header.key.tweak = (struct tweak){SYMPHONY_WRAPPED_DATA, SYMPHONY_KEY_SECRET};
    ask_compute(rig, &header, piece, (struct span){message, piece.length}, NULL);
    rig_run(rig);
    alter_every_message(rig, (struct trial){0});
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, in_each_hash_and_mac, 0, COUNT_OF(BATCHES));
    tcase_add_loop_test(tests, in_the_keying_and_verdict_of_a_mac, 0, 2);
    tcase_add_loop_test(tests, in_absorbing_saving_and_restoring_a_state, 0, 3);
    tcase_add_loop_test(tests, in_a_file_key_and_the_tweaked_wrap, 0, 2);
}
