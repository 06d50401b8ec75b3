/* Every altered message is caught, and no wrong key is stored: each way of making a key. */
#include <stdio.h>

#include "tests/support/alter.h"
#include "tests/support/backstage.h"
#include "tests/support/oracle.h"

#define KEY_BYTES 16

static uint8_t parent_value[KEY_BYTES], child_value[64];
static struct object child;
static const struct key_source *child_source;

/* Each run makes another key, since any of them may succeed. */
static void ask_for_a_child(struct rig *rig)
{
    static unsigned children;

    snprintf(child.name, sizeof child.name, "child%u", children++);
    rig->count = 0;
    ask_create(rig, &child, child_source,
               (struct span){child_value, child.origin == SYMPHONY_IMPORTED ? KEY_BYTES : 0});
}

static void inspect_store(struct rig *rig, unsigned party, bool released)
{
    struct record record;
    uint8_t value[KEY_BYTES];
    bool stored =
        store_find(&rig->hosts[party].store, DEFAULT_TOKEN, child.name, &record) == SYMPHONY_OK;

    ck_assert(stored || !released);
    if (!stored || child.origin == SYMPHONY_GENERATED)
        return;
    value_of(rig, &record, value);
    ck_assert_msg(memcmp(value, child_value, KEY_BYTES) == 0, "a party stored a key that is wrong");
}

static void alter_creation(struct rig *rig, symphony_origin origin, const struct key_source *source)
{
    child = key_named("", SYMPHONY_KEY_AES_128, KEY_BYTES, origin);
    child_source = source;
    ask_for_a_child(rig);
    rig_run(rig);
    object_of(rig->errands);
    inspect_store(rig, 0, true);
    alter_every_message(rig, (struct trial){ask_for_a_child, inspect_store});
}

static struct object import_parent(struct rig *rig, uint32_t usages)
{
    struct object parent = key_named("parent", SYMPHONY_KEY_AES_128, KEY_BYTES, SYMPHONY_IMPORTED);

    fill_random(parent_value, sizeof parent_value);
    parent.rules.usages = usages;
    return rig_import(rig, parent, parent_value);
}

START_TEST(in_key_generation)
{
    alter_creation(rig_new(NULL), SYMPHONY_GENERATED, NULL);
}
END_TEST

START_TEST(in_an_import_with_a_check_value)
{
    uint8_t block[BLOCK_BYTES] = {0};

    fill_random(child_value, KEY_BYTES);
    oracle_cipher("aes-128-ecb", true, child_value, NULL, (struct span){block, sizeof block},
                  block);
    alter_creation(rig_new(NULL), SYMPHONY_IMPORTED,
                   &(struct key_source){.check = {block, SYMPHONY_CHECK_BYTES}});
}
END_TEST

START_TEST(in_kbkdf)
{
    struct rig *rig = rig_new(NULL);
    struct object parent = import_parent(rig, SYMPHONY_DERIVE);
    struct key_source source = {{parent.id, ID_BYTES},
                                {0},
                                mechanism_find(SYMPHONY_KBKDF),
                                mechanism_find(SYMPHONY_AES_CMAC),
                                1,
                                .after = span_of_text("label")};

    oracle_tag(source.prf, (struct span){parent_value, KEY_BYTES}, span_of_text("\1label"),
               child_value);
    alter_creation(rig, SYMPHONY_DERIVED, &source);
}
END_TEST

START_TEST(in_hkdf)
{
    struct rig *rig = rig_new(NULL);
    struct object parent = import_parent(rig, SYMPHONY_DERIVE);
    struct key_source source = {
        {parent.id, ID_BYTES},          {0},
        mechanism_find(SYMPHONY_HKDF),  mechanism_find(SYMPHONY_HMAC_SHA3_256),
        .before = span_of_text("salt"), .after = span_of_text("info")};
    uint8_t prk[32];

    oracle_tag(source.prf, source.before, (struct span){parent_value, KEY_BYTES}, prk);
    oracle_tag(source.prf, (struct span){prk, sizeof prk}, span_of_text("info\1"), child_value);
    alter_creation(rig, SYMPHONY_DERIVED, &source);
}
END_TEST

static const struct {
    symphony_mechanism id;
    const char *cipher;
} WRAPS[] = {{SYMPHONY_AES_KW, "aes-128-wrap"},
             {SYMPHONY_AES_KWP, "aes-128-wrap-pad"},
             {SYMPHONY_AES_CBC_WRAP, "aes-128-cbc"},
             {SYMPHONY_AES_GCM_WRAP, "aes-128-gcm"}};

static struct key_source wrap_child(const struct object *parent, int wrap)
{
    static uint8_t iv[BLOCK_BYTES] = {1}, wrapped[64];
    const struct mechanism *mechanism = mechanism_find(WRAPS[wrap].id);
    struct span padded = {child_value,
                          mechanism->id == SYMPHONY_AES_CBC_WRAP ? 2 * KEY_BYTES : KEY_BYTES};

    fill_random(child_value, KEY_BYTES);
    memset(child_value + KEY_BYTES, BLOCK_BYTES, BLOCK_BYTES);

    size_t length = oracle_cipher(WRAPS[wrap].cipher, true, parent_value,
                                  mechanism->iv_bytes ? iv : NULL, padded, wrapped);
    return (struct key_source){{parent->id, ID_BYTES},
                               .mechanism = mechanism,
                               .wrapped = {wrapped, length},
                               {iv, mechanism->iv_bytes},
                               .tag_bytes = (uint8_t)mechanism->tag_bytes};
}

START_TEST(in_unwrapping)
{
    struct rig *rig = rig_new(NULL);
    struct object parent = import_parent(rig, WRAP_USAGES);
    struct key_source source = wrap_child(&parent, _i);

    alter_creation(rig, SYMPHONY_UNWRAPPED, &source);
}
END_TEST

START_TEST(in_wrapping)
{
    struct rig *rig = rig_new(NULL);
    struct object parent = import_parent(rig, WRAP_USAGES);
    struct key_source source = wrap_child(&parent, _i);
    struct buffer header = {0};

    child = key_named("child", SYMPHONY_KEY_AES_128, KEY_BYTES, SYMPHONY_IMPORTED);
    child.rules.flags = SYMPHONY_KEY_EXTRACTABLE;
    child = rig_import(rig, child, child_value);
    put_u8(&header, OPERATION_WRAP);
    put_bytes(&header, child.id, ID_BYTES);
    put_key_source(&header, &source);
    ask(rig, &header, (struct span){0}, NULL);
    rig_run(rig);
    ck_assert(span_equal(output_of(rig->errands), source.wrapped));
    alter_every_message(rig, (struct trial){0});
}
END_TEST

static void ask_for_a_refresh(struct rig *rig)
{
    rig->count = 0;
    ask_refresh(rig);
}

START_TEST(in_a_refresh)
{
    struct rig *rig = rig_of(PARTIES + (unsigned)_i);

    fill_random(child_value, KEY_BYTES);
    child = rig_import(rig, key_named("child", SYMPHONY_KEY_AES_128, KEY_BYTES, SYMPHONY_IMPORTED),
                       child_value);
    alter_every_message(rig, (struct trial){ask_for_a_refresh, inspect_store});
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, in_key_generation);
    tcase_add_test(tests, in_an_import_with_a_check_value);
    tcase_add_loop_test(tests, in_a_refresh, 0, 2);
    tcase_add_test(tests, in_kbkdf);
    tcase_add_test(tests, in_hkdf);
    tcase_add_loop_test(tests, in_unwrapping, 0, COUNT_OF(WRAPS));
    tcase_add_loop_test(tests, in_wrapping, 0, COUNT_OF(WRAPS));
}
