/* Records and children, against cheating daemons and rogue clients. */
#include <openssl/sha.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/alter.h"
#include "tests/support/backstage.h"
#include "tests/support/block.h"
#include "tests/support/plain_prfs.h"

#define COUNT 2
#define LIMBS (RECORD_ELEMENT_BYTES / sizeof(limb))
#define CHEATER 1

/* A record after the digest of its AAD. */
struct sealed {
    uint8_t digest[DIGEST_BYTES], nonce[RECORD_NONCE_BYTES];
    limb elements[COUNT][LIMBS], tag[LIMBS];
};

static const symphony_key_type TYPES[] = {SYMPHONY_KEY_MIMC_256, SYMPHONY_KEY_LEGENDRE2};
static const limb PLAIN[COUNT * LIMBS] = {1, 2, 3, 4, 5, 6, 7, 8};
static struct rig *rig;
static struct known_key *key;
static struct sealed sealed;

static void begin(symphony_key_type type, uint32_t usages)
{
    rig = rig_new(NULL);
    key = import_random_key(rig, type, usages);
    fill_random(&sealed, sizeof sealed);
    plain_record(key, PLAIN, COUNT, (uint8_t *)&sealed);
}

static struct errand *ask_to_encrypt(void)
{
    return ask_record(rig, &key->object, PLAIN, COUNT, sealed.digest);
}

static struct errand *ask_to_decrypt(const struct sealed *record)
{
    return ask_record(rig, &key->object, NULL, COUNT, (const uint8_t *)record);
}

/* Each run has another nonce, so all that a record can have in common with others is to be right.
 */
static struct span judged_record(const struct errand *errand)
{
    struct sealed got = sealed, expected;
    size_t front = record_bytes(COUNT) - sizeof got.tag;

    memcpy((uint8_t *)&got + DIGEST_BYTES, output_of(errand).bytes, front);
    sum_of_replies(errand, RECORD_FIELD, front, got.tag);
    expected = got;
    plain_record(key, PLAIN, COUNT, (uint8_t *)&expected);
    ck_assert_mem_eq(&got, &expected, sizeof got);
    return span_of_text("right");
}

/* The elements, and then the verdict. */
static struct span decrypted(const struct errand *errand)
{
    static limb result[COUNT * LIMBS + 1];

    for (size_t i = 0; i < COUNT; i++)
        sum_of_replies(errand, RECORD_FIELD, i * RECORD_ELEMENT_BYTES, result + i * LIMBS);
    result[COUNT * LIMBS] = *reply_of(errand, 0).public_part.bytes;
    return (struct span){(const uint8_t *)result, sizeof result};
}

static void assert_decrypted(const struct errand *errand)
{
    struct span result = decrypted(errand);

    ck_assert_mem_eq(result.bytes, PLAIN, sizeof PLAIN);
    ck_assert(result.bytes[sizeof PLAIN] == 1);
}

START_TEST(every_altered_message_of_an_encryption_is_caught)
{
    begin(TYPES[_i], RECORD_USAGES);
    ask_to_encrypt();
    rig_run(rig);
    judged_record(rig->errands);
    alter_every_message(rig, (struct trial){.outcome = judged_record});
}
END_TEST

START_TEST(every_altered_message_of_a_decryption_is_caught)
{
    begin(TYPES[_i], RECORD_USAGES);
    ask_to_decrypt(&sealed);
    rig_run(rig);
    assert_decrypted(rig->errands);
    alter_every_message(rig, (struct trial){.outcome = decrypted});
}
END_TEST

/* Rule 8, and in one batch with sound requests. */
START_TEST(a_wrong_record_gets_no_share_of_anything)
{
    begin(SYMPHONY_KEY_MIMC_256, RECORD_USAGES);

    struct sealed wrong = sealed;
    wrong.tag[0] ^= 1;
    struct errand *errands[] = {ask_to_decrypt(&wrong), ask_to_encrypt(), ask_to_decrypt(&sealed)};
    rig_serve(rig);
    for (unsigned party = 0; party < PARTIES; party++) {
        struct reply_view reply = reply_of(errands[0], party);

        ck_assert(span_equal(reply.public_part, (struct span){(const uint8_t[]){0}, 1}));
        ck_assert(sodium_is_zero(reply.share.bytes, reply.share.length));
    }
    judged_record(errands[1]);
    assert_decrypted(errands[2]);
    assert_no_alarms(rig);
}
END_TEST

/* Rule F6. If it were reduced instead, an element plus p would make a second record. */
START_TEST(a_number_outside_the_field_is_refused_without_an_alarm)
{
    begin(SYMPHONY_KEY_MIMC_256, RECORD_USAGES);

    struct sealed wrong = sealed;
    memcpy(_i ? wrong.tag : wrong.elements[0], RECORD_FIELD->p, RECORD_ELEMENT_BYTES);
    struct errand *refused = ask_to_decrypt(&wrong), *sound = ask_to_decrypt(&sealed);
    rig_serve(rig);
    assert_refused(refused, SYMPHONY_E_USAGE);
    assert_decrypted(sound);
    assert_no_alarms(rig);
}
END_TEST

static struct {
    enum step spoil; /* the first message of this step */
    bool spoilt;
    size_t reshares_since;
    struct buffer opened;
} watch;

static symphony_status cheat_and_watch(struct player *player, enum step step,
                                       const struct parcel parcels[SIDES])
{
    watch.reshares_since += watch.spoilt && step == STEP_RESHARE;
    if (step == watch.spoil && !watch.spoilt) {
        *(uint8_t *)parcels[step == STEP_COIN ? NEXT : PREVIOUS].out ^= 1;
        watch.spoilt = true;
    }
    TRY(honest_round(player, step, parcels));
    for (size_t at = 0; step == STEP_OPEN && at < parcels[NEXT].in_bytes;
         at += RECORD_ELEMENT_BYTES) {
        const uint8_t *shares[] = {parcels[PREVIOUS].out, parcels[NEXT].out, parcels[NEXT].in};
        residue sum = {0}, share;

        for (size_t i = 0; i < PARTIES; i++) {
            field_decode(RECORD_FIELD, share, shares[i] + at);
            field_add(RECORD_FIELD, sum, sum, share);
        }
        put_bytes(&watch.opened, sum, RECORD_ELEMENT_BYTES);
    }
    return SYMPHONY_OK;
}

static bool was_opened(const limb *element)
{
    return memmem(watch.opened.bytes, watch.opened.length, element, RECORD_ELEMENT_BYTES) != NULL;
}

/* With the key prepared, so that what follows is the record's own work. */
static void begin_watching(enum step spoil)
{
    begin(SYMPHONY_KEY_MIMC_256, RECORD_USAGES);
    served(rig, ask_to_encrypt());
    watch.spoil = spoil;
    rig->ring.players[CHEATER].conduct = cheat_and_watch;
}

/* Rule F3. */
START_TEST(nothing_is_computed_with_a_nonce_that_is_not_agreed)
{
    begin_watching(STEP_COIN);
    assert_refused(served(rig, ask_to_encrypt()), SYMPHONY_E_CHEATED);
    ck_assert(watch.spoilt && watch.reshares_since == 0);
}
END_TEST

/* Rule F2. MiMC opens one masked value for each element and round. The elements would be next. */
START_TEST(no_element_is_opened_under_a_spoilt_pad)
{
    begin_watching(STEP_RESHARE);
    assert_refused(served(rig, ask_to_encrypt()), SYMPHONY_E_CHEATED);
    ck_assert_uint_eq(watch.opened.length, key->prf->size * sizeof PLAIN);
}
END_TEST

/* Rule F7. The error in a tag would tell a daemon the right one. */
START_TEST(no_daemon_sees_a_pad_or_the_right_tag)
{
    begin_watching(STEP_HELLO);

    struct sealed wrong = sealed;
    residue error, pad;
    field_random(RECORD_FIELD, wrong.tag);
    field_sub(RECORD_FIELD, error, sealed.tag, wrong.tag);
    field_sub(RECORD_FIELD, pad, sealed.elements[0], PLAIN);
    served(rig, ask_to_decrypt(&wrong));
    assert_decrypted(served(rig, ask_to_decrypt(&sealed)));
    ck_assert(watch.opened.length > 0 && !was_opened(sealed.tag) && !was_opened(error));
    ck_assert(!was_opened(pad) && !was_opened(PLAIN));
}
END_TEST

START_TEST(each_record_has_a_nonce_of_its_own)
{
    uint8_t nonces[4][RECORD_NONCE_BYTES];

    begin(SYMPHONY_KEY_MIMC_256, RECORD_USAGES);
    for (size_t i = 0; i < COUNT_OF(nonces); i++) {
        if (i % 2 == 0) {
            ask_to_encrypt();
            served(rig, ask_to_encrypt());
        }
        memcpy(nonces[i], output_of(&rig->errands[i % 2]).bytes, sizeof *nonces);
        for (size_t j = 0; j < i; j++)
            ck_assert_mem_ne(nonces[i], nonces[j], sizeof *nonces);
    }
}
END_TEST

static const uint8_t INPUT[16] = "a second secret";
static struct object child;
static uint8_t parents[2][ID_BYTES];

static struct errand *ask_for_child(size_t keys)
{
    static unsigned children;
    struct key_source source = {{(const uint8_t *)parents, keys * ID_BYTES},
                                .mechanism = mechanism_find(SYMPHONY_PRF_KDF)};

    child = key_named("", SYMPHONY_KEY_AES_128, BLOCK_BYTES, SYMPHONY_DERIVED);
    snprintf(child.name, sizeof child.name, "child%u", children++);
    memcpy(parents[0], key->object.id, ID_BYTES);
    return ask_create(rig, &child, &source, (struct span){0});
}

static void import_input(const char *name, uint32_t usages, uint32_t flags)
{
    struct object input = key_named(name, SYMPHONY_KEY_SECRET, sizeof INPUT, SYMPHONY_IMPORTED);

    input.rules.usages = usages;
    input.rules.flags = flags;
    memcpy(parents[1], rig_import(rig, input, INPUT).id, ID_BYTES);
}

static void ask_for_another_child(struct rig *whole)
{
    whole->count = 0;
    ask_for_child(2);
}

static void inspect_store(struct rig *whole, unsigned party, bool released)
{
    uint8_t message[1 + DIGEST_BYTES + sizeof INPUT] = {BLOCK_BYTES}, value[BLOCK_BYTES];
    uint8_t label[DIGEST_BYTES];
    struct record record;
    residue expected;
    bool stored =
        store_find(&whole->hosts[party].store, DEFAULT_TOKEN, child.name, &record) == SYMPHONY_OK;

    ck_assert(stored || !released);
    if (!stored)
        return;
    SHA256(SHA256(INPUT, 0, label), sizeof label, message + 1);
    memcpy(message + 1 + DIGEST_BYTES, INPUT, sizeof INPUT);
    plain_prf(key, (struct span){message, sizeof message}, expected);
    value_of(whole, &record, value);
    ck_assert_mem_eq(value, expected, sizeof value);
}

START_TEST(every_altered_message_of_a_derivation_is_caught)
{
    begin(TYPES[_i], SYMPHONY_DERIVE);
    import_input("input", SYMPHONY_DERIVE, SYMPHONY_KEY_EXTRACTABLE);
    ask_for_another_child(rig);
    rig_run(rig);
    object_of(rig->errands);
    inspect_store(rig, 0, true);
    alter_every_message(rig, (struct trial){ask_for_another_child, inspect_store});
}
END_TEST

/* Rule F8, for a client that does not ask its library first. */
START_TEST(the_daemons_hold_a_key_to_its_use)
{
    static const uint32_t USES[] = {SYMPHONY_PRF, RECORD_USAGES, SYMPHONY_DERIVE};

    begin(SYMPHONY_KEY_MIMC_256, USES[_i]);
    for (int use = 0; use < (int)COUNT_OF(USES); use++) {
        struct errand *errand = use == 0   ? ask_chains(rig, key, 0, PLAIN, 1, 1)
                                : use == 1 ? ask_to_decrypt(&sealed)
                                           : ask_for_child(1);

        rig_serve(rig);
        if (use == _i)
            output_of(errand);
        else
            assert_refused(errand, SYMPHONY_E_DENIED);
    }
}
END_TEST

START_TEST(an_input_must_be_a_key_of_bytes_that_derives)
{
    begin(SYMPHONY_KEY_MIMC_256, SYMPHONY_DERIVE);
    import_input("for-tags", SYMPHONY_MAC, SYMPHONY_KEY_EXTRACTABLE);
    assert_refused(served(rig, ask_for_child(2)), SYMPHONY_E_DENIED);
    memcpy(parents[1], key->object.id, ID_BYTES);
    assert_refused(served(rig, ask_for_child(2)), SYMPHONY_E_USAGE);
    assert_no_alarms(rig);
}
END_TEST

/* Only party 0 withholds the right, and that is enough. */
START_TEST(a_known_parent_needs_the_right_to_export_the_input)
{
    rig = rig_new((const char *[]){"allow = all on */*\nallow = export on */p*\n", NULL, NULL});
    key = import_random_key(rig, SYMPHONY_KEY_MIMC_256, SYMPHONY_DERIVE);
    import_input("input", SYMPHONY_DERIVE, SYMPHONY_KEY_EXTRACTABLE);
    ck_assert_int_eq(reply_of(served(rig, ask_for_child(2)), 0).status, SYMPHONY_E_DENIED);

    /* Even with that right, a key leaves only if it was made to. */
    import_input("portable", SYMPHONY_DERIVE, SYMPHONY_KEY_EXTRACTABLE);
    object_of(served(rig, ask_for_child(2)));
    import_input("permanent", SYMPHONY_DERIVE, 0);
    assert_refused(served(rig, ask_for_child(2)), SYMPHONY_E_DENIED);

    struct object generated = prf_key_named("parent", SYMPHONY_KEY_MIMC_256, SYMPHONY_GENERATED);
    generated.rules.usages = SYMPHONY_DERIVE;
    key->object = object_of(served(rig, ask_create(rig, &generated, NULL, (struct span){0})));
    object_of(served(rig, ask_for_child(2)));
}
END_TEST

void add_tests(TCase *tests)
{
    int types = getenv("SYMPHONY_TEST_ALL") ? COUNT_OF(TYPES) : 1;

    tcase_add_loop_test(tests, every_altered_message_of_an_encryption_is_caught, 0, types);
    tcase_add_loop_test(tests, every_altered_message_of_a_decryption_is_caught, 0, types);
    tcase_add_test(tests, a_wrong_record_gets_no_share_of_anything);
    tcase_add_loop_test(tests, a_number_outside_the_field_is_refused_without_an_alarm, 0, 2);
    tcase_add_test(tests, nothing_is_computed_with_a_nonce_that_is_not_agreed);
    tcase_add_test(tests, no_element_is_opened_under_a_spoilt_pad);
    tcase_add_test(tests, no_daemon_sees_a_pad_or_the_right_tag);
    tcase_add_test(tests, each_record_has_a_nonce_of_its_own);
    tcase_add_loop_test(tests, every_altered_message_of_a_derivation_is_caught, 0, types);
    tcase_add_loop_test(tests, the_daemons_hold_a_key_to_its_use, 0, 3);
    tcase_add_test(tests, an_input_must_be_a_key_of_bytes_that_derives);
    tcase_add_test(tests, a_known_parent_needs_the_right_to_export_the_input);
}
