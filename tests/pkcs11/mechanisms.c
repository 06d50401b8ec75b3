/* Each mechanism of the module equals OpenSSL. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/pkcs11/token.h"

#define ROOM 160
#define THREADS 64
#define CALLS_EACH 20

START_TEST(each_mode_in_one_part_and_in_two)
{
    CK_AES_CTR_PARAMS ctr = {128};
    CK_GCM_PARAMS gcm = {iv, 12, 96, .ulTagBits = 128};
    const struct {
        CK_MECHANISM *mechanism;
        const char *cipher;
    } modes[] = {{PLAIN(CKM_AES_ECB), "aes-128-ecb"},
                 {MECHANISM(CKM_AES_CBC, iv), "aes-128-cbc"},
                 {MECHANISM(CKM_AES_CFB128, iv), "aes-128-cfb"},
                 {MECHANISM(CKM_AES_OFB, iv), "aes-128-ofb"},
                 {MECHANISM(CKM_AES_CTR, ctr), "aes-128-ctr"},
                 {MECHANISM(CKM_AES_GCM, gcm), "aes-128-gcm"}};
    struct span plain = {data, _i < 2 ? 96 : 100};
    uint8_t expected[ROOM], out[ROOM];
    CK_ULONG sealed = oracle_cipher(modes[_i].cipher, true, value, iv, plain, expected),
             lengths[] = {ROOM, ROOM, ROOM, ROOM};

    memcpy(ctr.cb, iv, sizeof iv);
    ok(C_EncryptInit(session, modes[_i].mechanism, aes));
    ok(C_Encrypt(session, data, plain.length, out, &lengths[0]));
    ck_assert(span_equal((struct span){out, lengths[0]}, (struct span){expected, sealed}));

    ok(C_DecryptInit(session, modes[_i].mechanism, aes));
    ok(C_DecryptUpdate(session, expected, 21, out, &lengths[1]));
    ok(C_DecryptUpdate(session, expected + 21, sealed - 21, out + lengths[1], &lengths[2]));
    ok(C_DecryptFinal(session, out + lengths[1] + lengths[2], &lengths[3]));
    ck_assert(span_equal((struct span){out, lengths[1] + lengths[2] + lengths[3]}, plain));
}
END_TEST

START_TEST(a_short_counter_does_not_run_over)
{
    CK_AES_CTR_PARAMS ctr = {8, {[15] = 0xfe}};
    uint8_t out[ROOM];

    ok(C_EncryptInit(session, MECHANISM(CKM_AES_CTR, ctr), aes));
    ok(C_EncryptUpdate(session, data, 32, out, &(CK_ULONG){ROOM}));
    ck_rv(C_EncryptUpdate(session, data, 1, out, &(CK_ULONG){ROOM}), CKR_DATA_LEN_RANGE);
}
END_TEST

static const struct {
    CK_MECHANISM_TYPE type;
    symphony_mechanism id;
} MACS[] = {
    {CKM_AES_CMAC, SYMPHONY_AES_CMAC},           {CKM_SHA_1_HMAC, SYMPHONY_HMAC_SHA1},
    {CKM_SHA256_HMAC, SYMPHONY_HMAC_SHA256},     {CKM_SHA384_HMAC, SYMPHONY_HMAC_SHA384},
    {CKM_SHA512_HMAC, SYMPHONY_HMAC_SHA512},     {CKM_SHA3_256_HMAC, SYMPHONY_HMAC_SHA3_256},
    {CKM_SHA3_384_HMAC, SYMPHONY_HMAC_SHA3_384}, {CKM_SHA3_512_HMAC, SYMPHONY_HMAC_SHA3_512},
    {CKM_SYMPHONY_KMAC128, SYMPHONY_KMAC_128},   {CKM_SYMPHONY_KMAC256, SYMPHONY_KMAC_256}};

START_TEST(each_mac_and_its_general_form)
{
    const struct mechanism *mechanism = mechanism_find(MACS[_i].id);
    bool kmac = mechanism->family == FAMILY_KMAC;
    struct kmac_params usual = {0, mechanism->tag_bytes};
    CK_ULONG length = ROOM, shorter = 9;
    uint8_t expected[ROOM], out[ROOM];

    oracle_tag(mechanism, (struct span){value, sizeof value}, (struct span){data, sizeof data},
               expected);
    ok(C_SignInit(session, PLAIN(MACS[_i].type), kmac ? secret : aes));
    ok(C_Sign(session, data, sizeof data, out, &length));
    ck_assert(
        span_equal((struct span){out, length}, (struct span){expected, mechanism->tag_bytes}));

    for (int wrong = 0; wrong < 2; wrong++, expected[0] ^= 1) {
        ok(C_VerifyInit(
            session, kmac ? MECHANISM(MACS[_i].type, usual) : MECHANISM(MACS[_i].type + 1, shorter),
            kmac ? secret : aes));
        ok(C_VerifyUpdate(session, data, sizeof data));
        ck_rv(C_VerifyFinal(session, expected, kmac ? length : shorter),
              wrong ? CKR_SIGNATURE_INVALID : CKR_OK);
    }
}
END_TEST

START_TEST(gmac_with_either_parameter)
{
    CK_GCM_PARAMS gcm = {iv, 12, .ulTagBits = 128};
    uint8_t expected[BLOCK_BYTES];

    oracle_cipher("aes-128-gcm", true, value, iv, (struct span){0}, expected);
    ok(C_VerifyInit(
        session, _i ? MECHANISM(CKM_AES_GMAC, gcm) : &(CK_MECHANISM){CKM_AES_GMAC, iv, 12}, aes));
    ok(C_Verify(session, NULL, 0, expected, sizeof expected));
}
END_TEST

START_TEST(messages_of_gcm_with_each_generator)
{
    uint8_t tag[BLOCK_BYTES], expected[ROOM], out[ROOM], earlier[12], first[12];
    struct gcm_message_params gcm = {iv, 12, 32, (CK_ULONG)_i, tag, 128};
    CK_ULONG length = ROOM;

    ok(C_MessageEncryptInit(session, PLAIN(CKM_AES_GCM), aes));
    ok(C_MessageDecryptInit(session, PLAIN(CKM_AES_GCM), aes));
    for (int message = 0; message < 4; message++) {
        memcpy(earlier, iv, sizeof earlier);
        ok(C_EncryptMessage(session, &gcm, sizeof gcm, NULL, 0, data, sizeof data, out, &length));
        oracle_cipher("aes-128-gcm", true, value, iv, (struct span){data, sizeof data}, expected);
        ck_assert_mem_eq(out, expected, sizeof data);
        ck_assert_mem_eq(tag, expected + sizeof data, sizeof tag);
        if (message == 0)
            memcpy(first, iv, sizeof first);
    }
    ck_assert_int_eq(memcmp(first, iv, sizeof first) == 0, _i == CKG_NO_GENERATE);
    ck_assert_mem_eq(earlier, iv, 4);
    ck_assert_int_eq(memcmp(earlier, iv, sizeof earlier) == 0, _i == CKG_NO_GENERATE);

    ok(C_DecryptMessageBegin(session, &gcm, sizeof gcm, NULL, 0));
    ok(C_DecryptMessageNext(session, &gcm, sizeof gcm, expected, 50, out, &length, 0));
    ck_assert_uint_eq(length, 0);
    ok(C_DecryptMessageNext(session, &gcm, sizeof gcm, expected + 50, 50, out, &(CK_ULONG){ROOM},
                            CKF_END_OF_MESSAGE));
    ck_assert_mem_eq(out, data, sizeof data);
    ck_rv(C_DecryptMessage(session, &gcm, sizeof gcm, data, 1, expected, sizeof data, out,
                           &(CK_ULONG){ROOM}),
          CKR_AEAD_DECRYPT_FAILED);
    ok(C_DecryptMessageBegin(session, &gcm, sizeof gcm, data, 1));
    ok(C_DecryptMessageNext(session, &gcm, sizeof gcm, expected, 50, out, &length, 0));
    ck_rv(C_DecryptMessageNext(session, &gcm, sizeof gcm, expected + 50, 50, out, &(CK_ULONG){ROOM},
                               CKF_END_OF_MESSAGE),
          CKR_AEAD_DECRYPT_FAILED);
    ok(C_MessageEncryptFinal(session));
}
END_TEST

/* The last 8 bytes of the IV for a message in a new session. */
static uint64_t generated_iv(CK_ULONG generator, CK_ULONG fixed_bits)
{
    uint8_t tag[BLOCK_BYTES], out[1];
    struct gcm_message_params gcm = {iv, 12, fixed_bits, generator, tag, 128};
    struct reader end = reader_of((struct span){iv + 4, 8});
    CK_SESSION_HANDLE own = 0;

    ok(C_OpenSession(1, CKF_SERIAL_SESSION, NULL, NULL, &own));
    ok(C_MessageEncryptInit(own, PLAIN(CKM_AES_GCM), aes));
    ok(C_EncryptMessage(own, &gcm, sizeof gcm, NULL, 0, data, 1, out, &(CK_ULONG){1}));
    ok(C_CloseSession(own));
    return get_u64(&end);
}

static bool are_near(uint64_t a, uint64_t b)
{
    return a - b < 100 || b - a < 100;
}

START_TEST(a_short_generated_iv_is_counted_in_the_process_from_a_random_start)
{
    uint64_t first = generated_iv(CKG_GENERATE, 32);
    int how = 0;

    ck_assert_uint_eq(generated_iv(CKG_GENERATE, 32), first + 1);
    ck_assert_uint_eq(generated_iv(CKG_GENERATE, 8), first + 2);
    ck_assert(!are_near(generated_iv(CKG_GENERATE, 0), first));
    ck_assert(!are_near(generated_iv(CKG_GENERATE_RANDOM, 32), first));
    if (fork() == 0) {
        open_and_log_in();
        aes = import(CKK_AES, TEMPLATE(READABLE));

        uint64_t childs = generated_iv(CKG_GENERATE, 32);
        _exit(are_near(childs, first) || are_near(childs, 0));
    }
    ck_assert(wait(&how) > 0 && how == 0);
}
END_TEST

START_TEST(a_key_that_demands_the_clusters_iv_writes_it_over_zeros)
{
    uint8_t out[ROOM], zeros[12] = {0};
    CK_GCM_PARAMS gcm = {iv, 12, .ulTagBits = 128};
    CK_OBJECT_HANDLE key = 0;
    CK_ULONG length = ROOM;

    shell("$SYMPHONY key create strict --type aes-128 --allow gcm --cluster-iv");
    ck_assert_uint_eq(find(&key, TEMPLATE(TEXT(CKA_LABEL, "strict"))), 1);
    ck_rv(C_EncryptInit(session, MECHANISM(CKM_AES_GCM, gcm), key), CKR_MECHANISM_PARAM_INVALID);
    memset(iv, 0, sizeof iv);
    ok(C_EncryptInit(session, MECHANISM(CKM_AES_GCM, gcm), key));
    ok(C_Encrypt(session, data, sizeof data, out, &length));
    ck_assert_mem_ne(iv, zeros, sizeof zeros);
    ok(C_DecryptInit(session, MECHANISM(CKM_AES_GCM, gcm), key));
    ok(C_Decrypt(session, out, length, out, &length));
    ck_assert_mem_eq(out, data, sizeof data);
}
END_TEST

START_TEST(each_wrap_and_an_unwrap_that_is_told_no_length)
{
    CK_GCM_PARAMS gcm = {iv, 12, .ulTagBits = 128};
    const struct {
        CK_MECHANISM *mechanism;
        const char *cipher;
        const uint8_t *iv;
    } wraps[] = {{MECHANISM(CKM_AES_CBC_PAD, iv), "aes-128-cbc", iv},
                 {PLAIN(CKM_AES_KEY_WRAP), "aes-128-wrap"},
                 {&(CK_MECHANISM){CKM_AES_KEY_WRAP, iv, 8}, "aes-128-wrap", iv},
                 {&(CK_MECHANISM){CKM_AES_KEY_WRAP_KWP, iv, 4}, "aes-128-wrap-pad", iv},
                 {MECHANISM(CKM_AES_GCM, gcm), "aes-128-gcm", iv}};
    uint8_t padded[32], expected[ROOM], out[ROOM];
    CK_OBJECT_HANDLE key = 0;
    CK_ULONG length = ROOM;

    memcpy(memset(padded, BLOCK_BYTES, sizeof padded), value, sizeof value);
    size_t wrapped = oracle_cipher(wraps[_i].cipher, true, value, wraps[_i].iv,
                                   (struct span){padded, _i == 0 ? 32 : 16}, expected);
    ok(C_WrapKey(session, wraps[_i].mechanism, aes, secret, out, &length));
    ck_assert(span_equal((struct span){out, length}, (struct span){expected, wrapped}));
    ck_rv(C_WrapKey(session, wraps[_i].mechanism, aes, aes, out, &length), CKR_KEY_UNEXTRACTABLE);

    for (int is_aes = 0; is_aes < 2; is_aes++) {
        CK_KEY_TYPE type = is_aes ? CKK_AES : CKK_GENERIC_SECRET;

        ok(C_UnwrapKey(session, wraps[_i].mechanism, aes, out, length,
                       TEMPLATE(NUMBER(CKA_KEY_TYPE, type), READABLE), &key));
        assert_value(key, (struct span){value, sizeof value});
        expected[BLOCK_BYTES - 1] = out[BLOCK_BYTES - 1] ^ 0x40;
        ck_rv(C_UnwrapKey(session, wraps[_i].mechanism, aes, expected, length,
                          TEMPLATE(NUMBER(CKA_KEY_TYPE, type)), &key),
              CKR_WRAPPED_KEY_INVALID);
    }
}
END_TEST

START_TEST(both_derivations)
{
    const struct kbkdf_field fields[] = {
        {CK_SP800_108_BYTE_ARRAY, "ab", 2},
        {CK_SP800_108_ITERATION_VARIABLE, &(struct kbkdf_counter){(CK_BBOOL)_i, 16},
         sizeof(struct kbkdf_counter)},
        {CK_SP800_108_DKM_LENGTH,
         &(struct kbkdf_length){CK_SP800_108_DKM_LENGTH_SUM_OF_KEYS, false, 16},
         sizeof(struct kbkdf_length)}};
    struct kbkdf_params kbkdf = {CKM_AES_CMAC, COUNT_OF(fields), fields};
    struct hkdf_params hkdf = {
        true, true, CKM_SHA256, CKF_HKDF_SALT_DATA, iv, sizeof iv, 0, (const CK_BYTE *)"info", 4};
    const struct span parent = {value, sizeof value};
    uint8_t expected[32];
    CK_OBJECT_HANDLE key = 0;

    ok(C_DeriveKey(session, MECHANISM(CKM_SP800_108_COUNTER_KDF, kbkdf), aes,
                   TEMPLATE(NUMBER(CKA_VALUE_LEN, 12), READABLE), &key));
    oracle_tag(mechanism_find(SYMPHONY_AES_CMAC), parent,
               (struct span){(const uint8_t *)(_i ? "ab\1\0\0\x60" : "ab\0\1\0\x60"), 6}, expected);
    assert_value(key, (struct span){expected, 12});

    ok(C_DeriveKey(session, MECHANISM(CKM_HKDF_DERIVE, hkdf), secret,
                   TEMPLATE(NUMBER(CKA_KEY_TYPE, CKK_AES), NUMBER(CKA_VALUE_LEN, 32), READABLE),
                   &key));
    oracle_tag(mechanism_find(SYMPHONY_HMAC_SHA256), (struct span){iv, sizeof iv}, parent,
               expected);
    oracle_tag(mechanism_find(SYMPHONY_HMAC_SHA256), (struct span){expected, sizeof expected},
               span_of_text("info\1"), expected);
    assert_value(key, (struct span){expected, sizeof expected});
}
END_TEST

/* It finds a key that was made beforehand, draws a 12-byte IV, and seals with a tag of 128 bits. */
START_TEST(the_calls_of_openbaos_seal)
{
    CK_GCM_PARAMS gcm = {iv, 12, 96, .ulTagBits = 128};
    CK_ATTRIBUTE type = NUMBER(CKA_KEY_TYPE, 0);
    CK_OBJECT_HANDLE key = 0;
    CK_ULONG length = 0;
    uint8_t out[ROOM];

    ck_assert_uint_eq(
        find(&key, TEMPLATE(TEXT(CKA_LABEL, "bao-root"), NUMBER(CKA_CLASS, CKO_SECRET_KEY),
                            FLAG(CKA_ENCRYPT, true))),
        1);
    ok(C_GetAttributeValue(session, key, &type, 1));
    ck_assert_uint_eq(*(CK_ULONG *)type.pValue, CKK_AES);
    ok(C_GenerateRandom(session, iv, 12));
    ok(C_EncryptInit(session, MECHANISM(CKM_AES_GCM, gcm), key));
    ok(C_Encrypt(session, data, 32, NULL, &length));
    ok(C_Encrypt(session, data, 32, out, &length));
    ok(C_Finalize(NULL));

    open_and_log_in();
    ck_assert_uint_eq(find(&key, TEMPLATE(TEXT(CKA_LABEL, "bao-root"))), 1);
    ok(C_DecryptInit(session, MECHANISM(CKM_AES_GCM, gcm), key));
    ok(C_Decrypt(session, out, length, out, &length));
    ck_assert(span_equal((struct span){out, length}, (struct span){data, 32}));
}
END_TEST

static void *encrypt_often(void *unused)
{
    CK_SESSION_HANDLE own = 0;

    ok(C_OpenSession(1, CKF_SERIAL_SESSION, NULL, NULL, &own));
    for (int call = 0; call < CALLS_EACH; call++)
        ok(encrypt_block(own, aes));
    ok(C_CloseSession(own));
    return unused;
}

START_TEST(threads_share_batches)
{
    pthread_t threads[THREADS];
    size_t before = batches_so_far();

    for (size_t i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, encrypt_often, NULL), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    ck_assert_uint_lt(batches_so_far() - before, THREADS * CALLS_EACH / 2);
}
END_TEST

void add_mechanism_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_mode_in_one_part_and_in_two, 0, 6);
    tcase_add_test(tests, a_short_counter_does_not_run_over);
    tcase_add_loop_test(tests, each_mac_and_its_general_form, 0, COUNT_OF(MACS));
    tcase_add_loop_test(tests, gmac_with_either_parameter, 0, 2);
    tcase_add_loop_test(tests, messages_of_gcm_with_each_generator, CKG_NO_GENERATE,
                        CKG_GENERATE_COUNTER_XOR + 1);
    tcase_add_test(tests, a_short_generated_iv_is_counted_in_the_process_from_a_random_start);
    tcase_add_test(tests, a_key_that_demands_the_clusters_iv_writes_it_over_zeros);
    tcase_add_loop_test(tests, each_wrap_and_an_unwrap_that_is_told_no_length, 0, 5);
    tcase_add_loop_test(tests, both_derivations, 0, 2);
    tcase_add_test(tests, the_calls_of_openbaos_seal);
    tcase_add_test(tests, threads_share_batches);
}
