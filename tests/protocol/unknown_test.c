/* What has no row is refused: a usage, a type of key, or a family of mechanisms. */
#include "mpcd/primitive/evaluate.h"
#include "tests/support/backstage.h"

#define UNKNOWN_TYPE 200

static struct rig *rig;
static struct object key;
static const uint8_t ZEROS[2 * BLOCK_BYTES];

static void set_up(void)
{
    rig = rig_new(NULL);
    key = rig_import(rig, key_named("k", SYMPHONY_KEY_AES_128, 16, SYMPHONY_IMPORTED), ZEROS);
}

static struct errand *compute(const struct compute_header *header)
{
    struct errand *errand = ask_compute(rig, header, (struct piece){PIECE_LAST, BLOCK_BYTES},
                                        (struct span){ZEROS, BLOCK_BYTES}, NULL);

    rig_serve(rig);
    return errand;
}

static void assert_refused_for(const struct errand *errand, const char *words)
{
    assert_refused(errand, SYMPHONY_E_USAGE);
    for (unsigned party = 0; party < PARTIES; party++) {
        struct span reply = buffer_span(&errand->replies[party]);

        ck_assert_msg(memmem(reply.bytes, reply.length, words, strlen(words)), "no '%s'", words);
    }
}

START_TEST(an_unknown_usage_is_refused)
{
    static const uint32_t unknown[] = {0, SYMPHONY_ENCRYPT | SYMPHONY_DECRYPT, 1 << 15};
    struct compute_header header = header_for(&key, SYMPHONY_AES_ECB, SYMPHONY_ENCRYPT);
    struct mechanism claims_all = *header.mechanism;

    output_of(compute(&header));
    claims_all.usages = UINT32_MAX;
    header.mechanism = &claims_all;
    for (size_t i = 0; i < COUNT_OF(unknown); i++) {
        header.usage = unknown[i];
        ck_fails(compute_header_check(&header), SYMPHONY_E_USAGE, "with the usage");
        assert_refused(compute(&header), SYMPHONY_E_USAGE);
    }
}
END_TEST

/* As a later release might have left it. */
static struct record give_the_key_an_unknown_type(void)
{
    struct record record;

    ck_ok(store_get(&rig->hosts->store, key.id, &record));
    record.object.rules.type = UNKNOWN_TYPE;
    plant(rig, record);
    return record;
}

START_TEST(a_stored_key_of_an_unknown_type_is_not_used)
{
    struct compute_header header = header_for(&key, SYMPHONY_AES_ECB, SYMPHONY_ENCRYPT);

    give_the_key_an_unknown_type();
    assert_refused_for(compute(&header), "a type that this release does not know");
}
END_TEST

START_TEST(a_stored_key_of_an_unknown_type_keeps_its_mask_in_a_refresh)
{
    struct record before = give_the_key_an_unknown_type(), after;

    assert_refused_for(served(rig, ask_refresh(rig)), "a type that this release does not know");
    ck_ok(store_get(&rig->hosts->store, key.id, &after));
    ck_assert_mem_eq(after.masked.bytes, before.masked.bytes, key.rules.bytes);
}
END_TEST

START_TEST(a_family_without_a_row_takes_no_request)
{
    static const enum family without[] = {0, FAMILY_KDF, FAMILY_KEY_WRAP};
    struct compute_header header = header_for(&key, SYMPHONY_AES_ECB, SYMPHONY_ENCRYPT);
    struct mechanism novel = *header.mechanism;
    struct piece piece = {PIECE_LAST, BLOCK_BYTES};
    struct layout layout;

    header.mechanism = &novel;
    ck_ok(compute_header_check(&header));
    ck_assert(layout_of(&header, &piece, &layout));
    for (size_t i = 0; i < COUNT_OF(without); i++) {
        novel.family = without[i];
        ck_fails(compute_header_check(&header), SYMPHONY_E_USAGE, "cannot be used here");
        ck_assert(!layout_of(&header, &piece, &layout));
    }
}
END_TEST

START_TEST(a_family_without_a_row_stops_the_process_before_it_gets_a_key)
{
    struct compute_header header = header_for(&key, SYMPHONY_AES_ECB, SYMPHONY_ENCRYPT);

    key_use_of(&rig->ring.players[0].run, FAMILY_KDF, &header, (struct secret){0}, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, an_unknown_usage_is_refused);
    tcase_add_test(tests, a_stored_key_of_an_unknown_type_is_not_used);
    tcase_add_test(tests, a_stored_key_of_an_unknown_type_keeps_its_mask_in_a_refresh);
    tcase_add_test(tests, a_family_without_a_row_takes_no_request);
    tcase_add_test_raise_signal(
        tests, a_family_without_a_row_stops_the_process_before_it_gets_a_key, SIGABRT);
}
