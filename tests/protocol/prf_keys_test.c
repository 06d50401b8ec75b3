/* The rules about keys of PRFs. tests/mutants/keys.cmake takes each out in turn. */
#include <stdio.h>

#include "tests/support/alter.h"
#include "tests/support/backstage.h"

static struct rig *rig;
static uint8_t value[MAX_VALUE_BYTES];

static void set_up(void)
{
    rig = rig_of(PARTIES + 1);
}

/* Fills `value` with a key for the object. */
static struct span random_value(const struct object *key)
{
    const struct prime_field *field = object_type(key)->field;
    residue element;

    randombytes_buf(value, key->rules.bytes);
    for (size_t at = 0; field && at < key->rules.bytes; at += field->bytes) {
        field_random(field, element);
        field_encode(field, value + at, element);
    }
    return (struct span){value, key->rules.bytes};
}

static struct errand *import(const struct object *key)
{
    return served(rig, ask_create(rig, key, NULL, (struct span){value, key->rules.bytes}));
}

static bool holds_value(unsigned host, const struct object *key)
{
    static struct record record;
    static uint8_t stored[MAX_VALUE_BYTES];

    if (store_find(&rig->hosts[host].store, key->token, key->name, &record) != SYMPHONY_OK)
        return false;
    value_of(rig, &record, stored);
    ck_assert_mem_eq(stored, value, key->rules.bytes);
    ck_assert_mem_ne(record.masked.bytes, value, key->rules.bytes);
    return true;
}

static void assert_no_alarm(void)
{
    for (unsigned party = 0; party < PARTIES; party++)
        ck_ok(alarms_allow_work(&rig->hosts[party].alarms, FIRST_TRIO));
}

START_TEST(a_key_is_stored_with_the_pads_of_all_hosts_added)
{
    for (const struct prf *prf = PRFS; prf->type; prf++) {
        struct object key = prf_key_named(key_type_name(prf->type), prf->type, SYMPHONY_IMPORTED);

        random_value(&key);
        rig_seat(rig, rig->courier.hosts & ~host_bit(prf->type % 4));
        object_of(import(&key));
        ck_assert(holds_value(0, &key));
    }

    struct object last = prf_key_named("oprf", SYMPHONY_KEY_OPRF, SYMPHONY_IMPORTED);
    output_of(served(rig, ask_refresh(rig)));
    ck_assert(holds_value(0, &last));
}
END_TEST

START_TEST(generated_elements_are_all_different)
{
    struct object key = prf_key_named("k", SYMPHONY_KEY_LEGENDRE_PAPER, SYMPHONY_GENERATED);
    size_t width = object_type(&key)->field->bytes;
    static struct record record;

    key = object_of(served(rig, ask_create(rig, &key, NULL, (struct span){0})));
    ck_ok(store_get(&rig->hosts->store, key.id, &record));
    value_of(rig, &record, value);
    for (size_t at = width; at < key.rules.bytes; at += width)
        ck_assert(!memmem(value, at, value + at, width));
}
END_TEST

START_TEST(an_imported_zero_is_refused_without_an_alarm)
{
    static const symphony_key_type types[] = {SYMPHONY_KEY_OPRF, SYMPHONY_KEY_NAOR_REINGOLD,
                                              SYMPHONY_KEY_NAOR_REINGOLD_PAPER};
    struct object key = prf_key_named("k", types[_i], SYMPHONY_IMPORTED);

    random_value(&key);
    memset(value + key.rules.bytes - 32, 0, 32);

    struct errand *errand = import(&key);
    output_of(errand);
    ck_assert(span_equal(reply_of(errand, 0).public_part, (struct span){(const uint8_t[]){0}, 1}));
    ck_assert(!holds_value(0, &key));
    assert_no_alarm();
}
END_TEST

/* Of 128 shares by XOR, some are sure to be p or more. */
START_TEST(a_share_that_is_no_element_is_refused_without_an_alarm)
{
    struct object key = prf_key_named("k", SYMPHONY_KEY_LEGENDRE_PAPER, SYMPHONY_IMPORTED);
    struct buffer header = {0};

    put_u8(&header, OPERATION_CREATE);
    put_object(&header, &key);
    put_key_source(&header, &(struct key_source){0});

    struct errand *errand = served(rig, ask(rig, &header, random_value(&key), NULL));
    ck_assert_int_eq(reply_of(errand, 0).status, SYMPHONY_E_MISMATCH);
    for (unsigned holder = 1; holder < PARTIES; holder++)
        ck_assert_int_eq(reply_of(errand, holder).status, SYMPHONY_E_USAGE);
    assert_no_alarm();
}
END_TEST

static struct errand *create_with(symphony_key_type type, uint32_t usages, uint32_t flags)
{
    struct object key = prf_key_named("k", type, SYMPHONY_GENERATED);

    key.rules.usages = usages;
    key.rules.flags = flags;
    return served(rig, ask_create(rig, &key, NULL, (struct span){0}));
}

START_TEST(a_key_has_one_use)
{
    static const uint32_t mixed[] = {SYMPHONY_PRF | SYMPHONY_ENCRYPT,
                                     SYMPHONY_PRF | SYMPHONY_DERIVE,
                                     SYMPHONY_DERIVE | SYMPHONY_DECRYPT, SYMPHONY_MAC};

    for (size_t i = 0; i < COUNT_OF(mixed); i++)
        assert_refused(create_with(SYMPHONY_KEY_MIMC_256, mixed[i], 0), SYMPHONY_E_USAGE);
    assert_refused(create_with(SYMPHONY_KEY_MIMC, RECORD_USAGES, 0), SYMPHONY_E_USAGE);
    object_of(create_with(SYMPHONY_KEY_MIMC_256, RECORD_USAGES, 0));
}
END_TEST

START_TEST(no_key_of_a_prf_is_extractable)
{
    for (const struct prf *prf = PRFS; prf->type; prf++)
        assert_refused(create_with(prf->type, SYMPHONY_PRF, SYMPHONY_KEY_EXTRACTABLE),
                       SYMPHONY_E_USAGE);
}
END_TEST

static struct errand *ask_prf(const struct object *key, symphony_key_type as, size_t messages)
{
    struct compute_header header = header_for(key, SYMPHONY_KEYS_PRF, SYMPHONY_PRF);

    header.prf = prf_find(as);
    memset(value, 0, sizeof value);
    return ask_compute(rig, &header, (struct piece){PIECE_LAST, 1, .messages = messages},
                       (struct span){value, min_size(messages, 2) * header.prf->input_bytes}, NULL);
}

/* Fewer rounds under the same key would give it away. */
START_TEST(a_key_serves_only_its_own_type)
{
    struct object key = object_of(create_with(SYMPHONY_KEY_LOWMC, SYMPHONY_PRF, 0));

    output_of(served(rig, ask_prf(&key, SYMPHONY_KEY_LOWMC, 2)));
    assert_refused(served(rig, ask_prf(&key, SYMPHONY_KEY_LOWMC_PAPER, 2)), SYMPHONY_E_USAGE);
}
END_TEST

START_TEST(a_key_with_a_purpose_gives_no_prf)
{
    struct object key =
        object_of(create_with(SYMPHONY_KEY_MIMC_256, _i ? RECORD_USAGES : SYMPHONY_DERIVE, 0));

    assert_refused(served(rig, ask_prf(&key, SYMPHONY_KEY_MIMC_256, 1)), SYMPHONY_E_DENIED);
}
END_TEST

START_TEST(a_piece_has_as_many_messages_as_its_input_and_a_step)
{
    static const size_t wrong[] = {0, 3, MAX_STEP_COST + 1, UINT32_MAX};
    struct object key = object_of(create_with(SYMPHONY_KEY_LOWMC, SYMPHONY_PRF, 0));

    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_refused(served(rig, ask_prf(&key, SYMPHONY_KEY_LOWMC, wrong[i])), SYMPHONY_E_USAGE);
}
END_TEST

/* Each piece and the reply must fit, whatever a row's cost is tuned to. */
START_TEST(the_longest_message_of_every_row_fits_a_request)
{
    for (const struct prf *prf = PRFS; prf->type; prf++) {
        for (size_t i = 0; i < COUNT_OF(prf->protocols); i++) {
            struct compute_header header = {mechanism_find(SYMPHONY_KEYS_PRF), SYMPHONY_PRF,
                                            .prf = prf, .protocol = prf->protocols[i].id};
            size_t elements = prf_elements(prf, MAX_PACKED_BYTES);
            size_t messages = most_prf_messages(&header, elements);
            struct piece piece = {PIECE_LAST, elements, .messages = messages};
            struct layout layout;

            piece.iv.length = prf->input == INPUT_BLINDED_POINT ? messages * prf->input_bytes : 0;
            ck_assert(layout_of(&header, &piece, &layout));
            ck_assert(layout.cost <= MAX_STEP_COST && layout.rounds <= MAX_STEP_ROUNDS);
            ck_assert(layout.data <= MAX_INPUT_BYTES && layout.output <= MAX_OUTPUT_BYTES);
        }
    }
}
END_TEST

START_TEST(the_first_release_knows_nothing_that_came_later)
{
    const struct object old = key_named("k", SYMPHONY_KEY_SECRET, 1024, SYMPHONY_UNWRAPPED);
    struct object later[] = {old, old, old, old, old, old, old, old};

    later[0].rules.type = SYMPHONY_KEY_DATA + 1;
    later[1].rules.bytes++;
    later[2].rules.usages = SYMPHONY_PRF;
    later[3].rules.mechanisms = SYMPHONY_MECHANISM_BIT(SYMPHONY_KEYS_PRF);
    later[4].rules.flags = 2 * SYMPHONY_KEY_NARROWED;
    later[5].child.type = UINT8_MAX;
    later[6].origin++;
    later[7].object_class = OBJECT_PIN + 1;
    ck_assert(first_release_knows(&old));
    for (size_t i = 0; i < COUNT_OF(later); i++)
        ck_assert_msg(!first_release_knows(&later[i]), "it would be shown number %zu", i);
}
END_TEST

static struct object child;

static void ask_for_a_child(struct rig *same)
{
    static unsigned children;

    snprintf(child.name, sizeof child.name, "child%u", children++);
    same->count = 0;
    ask_create(same, &child, NULL, (struct span){value, child.rules.bytes});
}

/* A result must be the key, and never the verdict that it has a zero. */
static void inspect_store(struct rig *same, unsigned party, bool released)
{
    (void)same;
    ck_assert(holds_value(party, &child) || !released);
}

START_TEST(no_altered_message_spoils_an_import)
{
    rig = rig_new(NULL);
    child = prf_key_named("", SYMPHONY_KEY_OPRF, SYMPHONY_IMPORTED);
    random_value(&child);
    ask_for_a_child(rig);
    rig_run(rig);
    inspect_store(rig, 0, true);
    alter_every_message(rig, (struct trial){ask_for_a_child, inspect_store});
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, a_key_is_stored_with_the_pads_of_all_hosts_added);
    tcase_add_test(tests, generated_elements_are_all_different);
    tcase_add_loop_test(tests, an_imported_zero_is_refused_without_an_alarm, 0, 3);
    tcase_add_test(tests, a_share_that_is_no_element_is_refused_without_an_alarm);
    tcase_add_test(tests, a_key_has_one_use);
    tcase_add_test(tests, no_key_of_a_prf_is_extractable);
    tcase_add_test(tests, a_key_serves_only_its_own_type);
    tcase_add_loop_test(tests, a_key_with_a_purpose_gives_no_prf, 0, 2);
    tcase_add_test(tests, a_piece_has_as_many_messages_as_its_input_and_a_step);
    tcase_add_test(tests, the_longest_message_of_every_row_fits_a_request);
    tcase_add_test(tests, the_first_release_knows_nothing_that_came_later);
    tcase_add_test(tests, no_altered_message_spoils_an_import);
}
