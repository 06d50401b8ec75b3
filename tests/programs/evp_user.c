/*
 * A program that uses OpenSSL's EVP as applications do. tests/system/test_provider.py runs it with
 * the provider preferred, and gives it references to keys whose bytes count up from zero. Whatever
 * it does with a reference, it also does with the real key in a library that lacks the provider.
 */
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/kdf.h>
#include <openssl/provider.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "proto/text.h"
#include "tests/support/test.h"

#define KEY_BYTES 32
#define DATA_BYTES 200
#define THREADS 8

/* Where a script runs, and all that it sees there. */
struct world {
    OSSL_LIB_CTX *library;
    const char *prefix;
    uint8_t aes[KEY_BYTES], secret[KEY_BYTES], parent[KEY_BYTES];
    struct buffer seen;
};

typedef void script(struct world *world, const char *name);

static uint8_t data[DATA_BYTES], ordinary[KEY_BYTES] = {1};
static const uint8_t *const IV = data + 100;

static struct world with_references(const char *prefix)
{
    struct world world = {NULL, prefix};

    ck_ok(parse_hex_exactly(getenv("AES"), world.aes, KEY_BYTES));
    ck_ok(parse_hex_exactly(getenv("SECRET"), world.secret, KEY_BYTES));
    ck_ok(parse_hex_exactly(getenv("PARENT"), world.parent, KEY_BYTES));
    return world;
}

static struct buffer seen_with_real_keys(script *run, const char *name)
{
    struct world world = {OSSL_LIB_CTX_new(), ""};

    for (uint8_t i = 0; i < KEY_BYTES; i++)
        world.aes[i] = world.secret[i] = world.parent[i] = i;
    run(&world, name);
    OSSL_LIB_CTX_free(world.library);
    ck_assert_uint_gt(world.seen.length, 0);
    return world.seen;
}

static void assert_like_stock(script *run, const char *name, const char *prefix)
{
    struct buffer expected = seen_with_real_keys(run, name);
    struct world world = with_references(prefix);

    run(&world, name);
    ck_assert_uint_eq(world.seen.length, expected.length);
    for (size_t i = 0; i < expected.length; i++)
        if (world.seen.bytes[i] != expected.bytes[i])
            ck_abort_msg("%s%s differs from the stock at byte %zu", prefix, name, i);
    buffer_free(&expected);
    buffer_free(&world.seen);
}

#define must(call) ck_assert_msg((call) > 0, "%s: %s", #call, last_error())

static const char *last_error(void)
{
    const char *text = "";

    ERR_peek_last_error_data(&text, NULL);
    return text;
}

static const char *named(const struct world *world, const char *name)
{
    static _Thread_local char full[64];

    snprintf(full, sizeof full, "%s%s", world->prefix, name);
    return full;
}

static EVP_CIPHER_CTX *new_cipher(struct world *world, const char *name, int encrypt)
{
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(world->library, named(world, name), NULL);
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();

    must(EVP_CipherInit_ex2(context, cipher, NULL, NULL, encrypt, NULL));
    EVP_CIPHER_free(cipher);
    return context;
}

static void feed(struct world *world, EVP_CIPHER_CTX *context, const uint8_t *in, int length)
{
    uint8_t out[2 * DATA_BYTES] = {0}, feedback[BLOCK_BYTES] = {0};
    int made = 0;

    must(EVP_CipherUpdate(context, out, &made, in, length));
    put_bytes(&world->seen, out, (size_t)made);
    if (EVP_CIPHER_CTX_get_iv_length(context) == BLOCK_BYTES) {
        must(EVP_CIPHER_CTX_get_updated_iv(context, feedback, sizeof feedback));
        put_bytes(&world->seen, feedback, sizeof feedback);
    }
}

static void end(struct world *world, EVP_CIPHER_CTX *context)
{
    uint8_t out[BLOCK_BYTES];
    int made = 0;

    put_u8(&world->seen, EVP_CipherFinal_ex(context, out, &made) > 0);
    put_bytes(&world->seen, out, (size_t)made);
}

static void use_mode(struct world *world, const char *name)
{
    EVP_CIPHER_CTX *context = new_cipher(world, name, 1), *copy = EVP_CIPHER_CTX_new();

    must(EVP_CipherInit_ex2(context, NULL, NULL, IV, -1, NULL));
    must(EVP_CipherInit_ex2(context, NULL, world->aes, NULL, -1, NULL));
    for (int length = 0; length < 40; length += 5)
        feed(world, context, data, length);
    must(EVP_CIPHER_CTX_copy(copy, context));
    feed(world, context, data, 7);
    end(world, context);
    feed(world, copy, data + 1, 52);
    must(EVP_CIPHER_CTX_set_padding(copy, 0));
    end(world, copy);

    must(EVP_CipherInit_ex2(context, NULL, NULL, NULL, -1, NULL));
    feed(world, context, data, 33);
    must(EVP_CipherInit_ex2(context, NULL, world->aes, IV + 1, 0, NULL));
    feed(world, context, data, 48);
    end(world, context);

    uint8_t in_place[2 * BLOCK_BYTES] = {0};
    must(EVP_CipherInit_ex2(context, NULL, NULL, IV, -1, NULL));
    must(EVP_Cipher(context, in_place, in_place, sizeof in_place));
    put_bytes(&world->seen, in_place, sizeof in_place);

    EVP_CIPHER_CTX_free(context);
    EVP_CIPHER_CTX_free(copy);
}

static void change_between_kinds_of_key(struct world *world, const char *name)
{
    EVP_CIPHER_CTX *context = new_cipher(world, name, 1);

    for (int turn = 0; turn < 4; turn++) {
        must(EVP_CipherInit_ex2(context, NULL, turn % 2 ? world->aes : ordinary, IV, 1, NULL));
        feed(world, context, data, 20);
    }
    EVP_CIPHER_CTX_free(context);
}

static void use_gcm(struct world *world, const char *name)
{
    EVP_CIPHER_CTX *context = new_cipher(world, name, 1);
    uint8_t sealed[DATA_BYTES], tag[13];
    int made = 0;

    for (int iv_bytes = 1; iv_bytes < 24; iv_bytes += 11) {
        must(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_IVLEN, iv_bytes, NULL));
        must(EVP_CipherInit_ex2(context, NULL, world->aes, IV, 1, NULL));
        must(EVP_CipherUpdate(context, NULL, &made, data, 5));
        must(EVP_CipherUpdate(context, NULL, &made, data + 5, 20));
        must(EVP_CipherUpdate(context, sealed, &made, data, DATA_BYTES));
        end(world, context);
        must(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, sizeof tag, tag));
        put_bytes(&world->seen, tag, sizeof tag);
        ck_assert(!EVP_CipherUpdate(context, sealed, &made, data, 1));

        for (int attempt = 0; attempt < 2; attempt++, tag[0] ^= 1) {
            must(EVP_CipherInit_ex2(context, NULL, NULL, IV, 0, NULL));
            must(EVP_CipherUpdate(context, NULL, &made, data, 25));
            feed(world, context, sealed, 3);
            feed(world, context, sealed + 3, DATA_BYTES - 3);
            must(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, sizeof tag, tag));
            end(world, context);
        }
    }
    EVP_CIPHER_CTX_free(context);
}

static void use_mac(struct world *world, const char *name)
{
    bool kmac = name[0] == 'K';
    char *cipher = (char *)(name[0] == 'G' ? "AES-256-GCM" : "AES-256-CBC");
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_string(OSSL_MAC_PARAM_DIGEST, (char *)"SHA3-256", 8),
                           OSSL_PARAM_utf8_string(OSSL_MAC_PARAM_CIPHER, cipher, strlen(cipher)),
                           OSSL_PARAM_octet_string(OSSL_MAC_PARAM_IV, (void *)IV, 12),
                           OSSL_PARAM_octet_string(OSSL_MAC_PARAM_CUSTOM, data, 3), OSSL_PARAM_END};
    EVP_MAC *mac = EVP_MAC_fetch(world->library, named(world, name), NULL);
    EVP_MAC_CTX *context = EVP_MAC_CTX_new(mac);
    uint8_t tag[64];
    size_t length = 0;

    must(EVP_MAC_init(context, kmac ? world->secret : world->aes, KEY_BYTES, params));
    for (int i = 0; i < 40; i++)
        must(EVP_MAC_update(context, data, DATA_BYTES));

    EVP_MAC_CTX *copy = EVP_MAC_CTX_dup(context);
    must(EVP_MAC_update(copy, data, 1));
    must(EVP_MAC_final(context, tag, &length, sizeof tag));
    put_bytes(&world->seen, tag, length);
    must(kmac ? EVP_MAC_finalXOF(copy, tag, length)
              : EVP_MAC_final(copy, tag, &length, sizeof tag));
    put_bytes(&world->seen, tag, length);
    must(EVP_MAC_init(context, NULL, 0, name[0] == 'G' ? params + 2 : NULL));
    must(EVP_MAC_final(context, tag, &length, sizeof tag));
    put_bytes(&world->seen, tag, length);
    EVP_MAC_CTX_free(context);
    EVP_MAC_CTX_free(copy);
    EVP_MAC_free(mac);
}

static void use_pkey_hkdf(struct world *world, const char *name)
{
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(world->library, name, NULL);
    size_t length = 40;

    must(EVP_PKEY_derive_init(context));
    must(EVP_PKEY_CTX_set_hkdf_md(context, EVP_sha3_256()));
    must(EVP_PKEY_CTX_set1_hkdf_key(context, world->parent, KEY_BYTES));
    must(EVP_PKEY_CTX_add1_hkdf_info(context, data, 5));
    must(EVP_PKEY_CTX_add1_hkdf_info(context, data + 9, 5));
    must(EVP_PKEY_derive(context, put_space(&world->seen, length), &length));
    EVP_PKEY_CTX_free(context);
}

static const struct {
    script *run;
    const char *name;
} SCRIPTS[] = {
    {use_mode, "AES-256-ECB"}, {use_mode, "AES-256-CBC"}, {use_mode, "AES-256-CFB"},
    {use_mode, "AES-256-OFB"}, {use_mode, "AES-256-CTR"}, {use_gcm, "AES-256-GCM"},
    {use_mac, "HMAC"},         {use_mac, "CMAC"},         {use_mac, "GMAC"},
    {use_mac, "KMAC-128"},     {use_mac, "KMAC-256"},     {use_pkey_hkdf, "HKDF"},
};

START_TEST(copies_and_new_inits_behave_as_in_the_stock)
{
    assert_like_stock(SCRIPTS[_i / 2].run, SCRIPTS[_i / 2].name, _i % 2 ? "SYMPHONY-" : "");
}
END_TEST

START_TEST(one_context_takes_references_and_ordinary_keys_in_turn)
{
    assert_like_stock(change_between_kinds_of_key, SCRIPTS[_i].name, "");
}
END_TEST

START_TEST(gmac_does_not_use_an_iv_twice)
{
    struct world world = with_references("SYMPHONY-");
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_string(OSSL_MAC_PARAM_CIPHER, (char *)"AES-256-GCM", 11),
                           OSSL_PARAM_octet_string(OSSL_MAC_PARAM_IV, (void *)IV, 12),
                           OSSL_PARAM_END};
    EVP_MAC *mac = EVP_MAC_fetch(NULL, "SYMPHONY-GMAC", NULL);
    EVP_MAC_CTX *context = EVP_MAC_CTX_new(mac);
    uint8_t tag[16];

    must(EVP_MAC_init(context, world.aes, KEY_BYTES, params));
    must(EVP_MAC_final(context, tag, NULL, sizeof tag));
    must(EVP_MAC_init(context, NULL, 0, NULL));
    ck_assert_int_eq(EVP_MAC_final(context, tag, NULL, sizeof tag), 0);
    EVP_MAC_CTX_free(context);
    EVP_MAC_free(mac);
}
END_TEST

START_TEST(an_empty_key_does_not_make_the_stock_derive_from_a_reference)
{
    struct world world = with_references("");
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_string(OSSL_KDF_PARAM_MAC, (char *)"HMAC", 4),
                           OSSL_PARAM_utf8_string(OSSL_KDF_PARAM_DIGEST, (char *)"SHA256", 6),
                           OSSL_PARAM_octet_string(OSSL_KDF_PARAM_KEY, world.parent, KEY_BYTES),
                           OSSL_PARAM_END};
    EVP_KDF *kdf = EVP_KDF_fetch(NULL, "KBKDF", NULL);
    EVP_KDF_CTX *context = EVP_KDF_CTX_new(kdf);
    uint8_t out[16];

    must(EVP_KDF_CTX_set_params(context, params));
    params[2].data_size = 0;
    ck_assert_int_le(EVP_KDF_derive(context, out, sizeof out, params), 0);
    EVP_KDF_CTX_free(context);
    EVP_KDF_free(kdf);
}
END_TEST

START_TEST(gcm_decryption_says_that_it_needs_a_key_that_allows_ctr)
{
    struct world world = with_references("");
    EVP_CIPHER_CTX *context = new_cipher(&world, "AES-256-GCM", 1);

    ck_ok(parse_hex_exactly(getenv("GCM-ONLY"), world.aes, KEY_BYTES));
    must(EVP_CipherInit_ex2(context, NULL, world.aes, IV, 1, NULL));
    feed(&world, context, data, 1);
    must(EVP_CipherInit_ex2(context, NULL, NULL, IV, 0, NULL));
    ck_assert(!EVP_CipherUpdate(context, world.aes, &(int){0}, data, 1));
    ck_assert_ptr_nonnull(strstr(last_error(), "also allows ctr"));
    EVP_CIPHER_CTX_free(context);
    buffer_free(&world.seen);
}
END_TEST

START_TEST(a_refused_key_does_not_leave_the_earlier_one_in_use)
{
    struct world world = with_references("");
    EVP_CIPHER_CTX *context = new_cipher(&world, "AES-256-CTR", 1);
    uint8_t out[BLOCK_BYTES];

    must(EVP_CipherInit_ex2(context, NULL, ordinary, IV, 1, NULL));
    world.aes[9] ^= 1;
    ck_assert(!EVP_CipherInit_ex2(context, NULL, world.aes, IV, 1, NULL));
    ck_assert_ptr_nonnull(strstr(last_error(), "mistyped"));
    EVP_CipherInit_ex2(context, NULL, NULL, IV, 1, NULL);
    ck_assert(!EVP_CipherUpdate(context, out, &(int){0}, data, sizeof out));
    EVP_CIPHER_CTX_free(context);
}
END_TEST

static void *use_all(void *unused)
{
    for (size_t i = 0; i < COUNT_OF(SCRIPTS); i++)
        assert_like_stock(SCRIPTS[i].run, SCRIPTS[i].name, "");
    return unused;
}

START_TEST(threads_share_the_provider)
{
    pthread_t threads[THREADS];

    for (size_t i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, use_all, NULL), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}
END_TEST

static struct {
    struct world world;
    struct buffer expected;
    EVP_CIPHER_CTX *context;
} late;

static void begin_late(struct world *world, const char *name)
{
    late.context = new_cipher(world, name, 1);
    must(EVP_CipherInit_ex2(late.context, NULL, world->aes, IV, 1, NULL));
    feed(world, late.context, data, 50);
}

static void begin_and_end(struct world *world, const char *name)
{
    begin_late(world, name);
    feed(world, late.context, data, DATA_BYTES);
    EVP_CIPHER_CTX_free(late.context);
}

static void end_late(void)
{
    feed(&late.world, late.context, data, DATA_BYTES);
    EVP_CIPHER_CTX_free(late.context);
    if (!span_equal(buffer_span(&late.world.seen), buffer_span(&late.expected)))
        _exit(EXIT_FAILURE);
}

START_TEST(a_context_works_after_a_fork_and_in_an_exit_handler)
{
    int how = 0;

    late.expected = seen_with_real_keys(begin_and_end, "AES-256-CTR");
    late.world = with_references("");
    begin_late(&late.world, "AES-256-CTR");
    if (fork() == 0)
        exit(atexit(end_late));
    ck_assert(wait(&how) > 0 && how == 0);
    end_late();
}
END_TEST

START_TEST(a_context_outlasts_an_unload_and_the_provider_loads_again)
{
    late.expected = seen_with_real_keys(begin_and_end, "AES-256-CBC");
    for (int again = 0; again < 3; again++) {
        late.world = with_references("SYMPHONY-");
        late.world.library = OSSL_LIB_CTX_new();

        OSSL_PROVIDER *provider = OSSL_PROVIDER_load(late.world.library, getenv("SYMPHONY_MODULE"));
        begin_late(&late.world, "AES-256-CBC");
        must(OSSL_PROVIDER_unload(provider));
        end_late();
        OSSL_LIB_CTX_free(late.world.library);
        buffer_free(&late.world.seen);
    }
}
END_TEST

#if OPENSSL_VERSION_PREREQ(3, 5)
static void use_opaque_key(struct world *world, const char *manager)
{
    bool by_name = !world->library && strcmp(manager, "SYMPHONY") == 0;
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_string("name", (char *)"aes", 3), OSSL_PARAM_END};
    OSSL_PARAM digest[] = {OSSL_PARAM_utf8_string(OSSL_MAC_PARAM_DIGEST, (char *)"SHA256", 6),
                           OSSL_PARAM_END};
    EVP_SKEY *key = by_name ? EVP_SKEY_import(NULL, manager, NULL, OSSL_SKEYMGMT_SELECT_ALL, params)
                            : EVP_SKEY_import_raw_key(world->library, "AES",
                                                      manager[0] == 'S' ? world->aes : ordinary,
                                                      KEY_BYTES, NULL);
    EVP_CIPHER_CTX *context = new_cipher(world, "AES-256-CBC", 1);
    EVP_MAC *mac = EVP_MAC_fetch(world->library, "HMAC", NULL);
    EVP_MAC_CTX *tagger = EVP_MAC_CTX_new(mac);
    const unsigned char *raw = NULL;

    must(EVP_CipherInit_SKEY(context, NULL, key, IV, BLOCK_BYTES, 1, NULL));
    feed(world, context, data, 40);
    must(world->library ? EVP_SKEY_get0_raw_key(key, &raw, &(size_t){0}) &&
                              EVP_MAC_init(tagger, raw, KEY_BYTES, digest)
                        : EVP_MAC_init_SKEY(tagger, key, digest));
    must(EVP_MAC_final(tagger, put_space(&world->seen, 32), NULL, 32));
    ck_assert_int_eq(EVP_SKEY_get0_raw_key(key, &raw, &(size_t){0}), !by_name);
    EVP_MAC_CTX_free(tagger);
    EVP_MAC_free(mac);
    EVP_CIPHER_CTX_free(context);
    EVP_SKEY_free(key);
}

START_TEST(opaque_keys_of_the_cluster_and_ordinary_ones)
{
    assert_like_stock(use_opaque_key, _i ? "SYMPHONY" : "AES", "");
}
END_TEST
#endif

void add_tests(TCase *tests)
{
    fill_random(data, sizeof data);
    tcase_add_loop_test(tests, copies_and_new_inits_behave_as_in_the_stock, 0,
                        2 * COUNT_OF(SCRIPTS));
    tcase_add_loop_test(tests, one_context_takes_references_and_ordinary_keys_in_turn, 0, 6);
    tcase_add_test(tests, gcm_decryption_says_that_it_needs_a_key_that_allows_ctr);
    tcase_add_test(tests, a_refused_key_does_not_leave_the_earlier_one_in_use);
    tcase_add_test(tests, gmac_does_not_use_an_iv_twice);
    tcase_add_test(tests, an_empty_key_does_not_make_the_stock_derive_from_a_reference);
    tcase_add_test(tests, threads_share_the_provider);
    tcase_add_test(tests, a_context_works_after_a_fork_and_in_an_exit_handler);
    tcase_add_test(tests, a_context_outlasts_an_unload_and_the_provider_loads_again);
#if OPENSSL_VERSION_PREREQ(3, 5)
    tcase_add_loop_test(tests, opaque_keys_of_the_cluster_and_ordinary_ones, 0, 2);
#endif
}
