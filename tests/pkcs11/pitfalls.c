/* Ten bugs that other modules have had. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/pkcs11/token.h"

#define ROOM 160

static uint8_t out[ROOM], expected[ROOM];

START_TEST(both_gcm_layouts_work_and_the_ivs_bits_are_ignored)
{
    CK_GCM_PARAMS full = {iv, 12, 12345, .ulTagBits = 96};
    struct short_gcm_params early = {iv, 12, .tag_bits = 96};
    CK_ULONG length = ROOM;

    oracle_cipher("aes-128-gcm", true, value, iv, (struct span){data, 20}, expected);
    ok(C_EncryptInit(session, _i ? MECHANISM(CKM_AES_GCM, full) : MECHANISM(CKM_AES_GCM, early),
                     aes));
    ok(C_Encrypt(session, data, 20, out, &length));
    ck_assert(span_equal((struct span){out, length}, (struct span){expected, 32}));
}
END_TEST

START_TEST(bad_ciphertext_is_called_that_and_gives_nothing)
{
    CK_GCM_PARAMS gcm = {iv, 12, .ulTagBits = 128};

    oracle_cipher("aes-128-cbc", true, value, iv, (struct span){out, 32}, expected);
    ok(C_DecryptInit(session, _i ? MECHANISM(CKM_AES_GCM, gcm) : MECHANISM(CKM_AES_CBC_PAD, iv),
                     aes));
    memcpy(out, data, sizeof data);
    ck_rv(C_Decrypt(session, expected, 32, out, &(CK_ULONG){ROOM}), CKR_ENCRYPTED_DATA_INVALID);
    ck_assert_mem_eq(out, data, sizeof data);
}
END_TEST

START_TEST(a_size_query_changes_nothing_and_needs_no_daemon)
{
    CK_OBJECT_HANDLE key = import(CKK_AES, TEMPLATE(FLAG(CKA_TOKEN, true)));
    CK_ULONG length = 0;

    shell("$SYMPHONY dev down $CLUSTER");
    ok(C_EncryptInit(session, MECHANISM(CKM_AES_CBC, iv), key));
    ok(C_EncryptUpdate(session, data, 40, NULL, &length));
    ck_assert_uint_eq(length, 32);
    ok(C_WrapKey(session, PLAIN(CKM_AES_KEY_WRAP), key, secret, NULL, &length));
    ck_assert_uint_eq(length, 24);
    ok(C_Encrypt(session, data, 48, NULL, &length));
    shell("$SYMPHONY dev up $CLUSTER >/dev/null");
    ok(C_Encrypt(session, data, 48, out, &length));
    oracle_cipher("aes-128-cbc", true, value, iv, (struct span){data, 48}, expected);
    ck_assert_mem_eq(out, expected, 48);
}
END_TEST

static void seal_padded(void)
{
    memset(data + 20, 12, 12);
    oracle_cipher("aes-128-cbc", true, value, iv, (struct span){data, 32}, expected);
    ok(C_DecryptInit(session, MECHANISM(CKM_AES_CBC_PAD, iv), aes));
}

START_TEST(too_little_room_tells_the_length_and_keeps_the_operation)
{
    CK_ULONG length = 19;

    seal_padded();
    ck_rv(C_Decrypt(session, expected, 32, out, &length), CKR_BUFFER_TOO_SMALL);
    ck_assert_uint_eq(length, 20);
    ok(C_Decrypt(session, expected, 32, out, &length));
    ck_assert_mem_eq(out, data, 20);
}
END_TEST

START_TEST(room_that_just_fits_is_enough)
{
    seal_padded();
    ok(C_DecryptUpdate(session, expected, 5, out, &(CK_ULONG){0}));
    ok(C_DecryptUpdate(session, expected + 5, 27, out, &(CK_ULONG){16}));
    ck_rv(C_DecryptFinal(session, out + 16, &(CK_ULONG){3}), CKR_BUFFER_TOO_SMALL);
    ok(C_DecryptFinal(session, out + 16, &(CK_ULONG){4}));
    ck_assert_mem_eq(out, data, 20);
}
END_TEST

START_TEST(both_numbers_of_the_padded_wrap_are_rfc_5649)
{
    size_t length = oracle_cipher("aes-128-wrap-pad", true, value, NULL,
                                  (struct span){value, sizeof value}, expected);

    ok(C_WrapKey(session, PLAIN(0x210a + (CK_ULONG)_i), aes, secret, out, &(CK_ULONG){length}));
    ck_assert_mem_eq(out, expected, length);
}
END_TEST

START_TEST(a_child_that_finalises_leaves_its_parent_be)
{
    int how = 0;

    if (fork() == 0) {
        C_Finalize(NULL);
        open_and_log_in();
        _exit(encrypt_block(session, import(CKK_AES, TEMPLATE(READABLE))) != CKR_OK ||
              C_Finalize(NULL) != CKR_OK);
    }
    ck_assert(wait(&how) > 0 && how == 0);
    ok(encrypt_block(session, aes));
}
END_TEST

START_TEST(handles_outlast_a_restart_and_never_name_another_key)
{
    CK_OBJECT_HANDLE key = import(CKK_AES,
                                  TEMPLATE(FLAG(CKA_TOKEN, true), TEXT(CKA_LABEL, "lasting"))),
                     next = 0;

    shell("kill -KILL $(cat $CLUSTER/party1/mpcd.pid)");
    ck_rv(encrypt_block(session, key), CKR_DEVICE_ERROR);
    shell("while $SYMPHONY status | grep -q 'party 1 .* up'; do sleep 0.1; done 2>/dev/null; "
          "$SYMPHONY dev up $CLUSTER >/dev/null");
    ok(encrypt_block(session, key));

    shell("$SYMPHONY key delete lasting && $SYMPHONY key create lasting --type aes-128");
    ck_assert_uint_eq(find(&next, TEMPLATE(TEXT(CKA_LABEL, "lasting"))), 1);
    ck_assert_uint_ne(next, key);
    ck_rv(encrypt_block(session, key), CKR_KEY_HANDLE_INVALID);
    ck_rv(C_SetAttributeValue(session, key, TEMPLATE(TEXT(CKA_ID, "x"))),
          CKR_OBJECT_HANDLE_INVALID);
}
END_TEST

START_TEST(every_attribute_is_answered_even_beside_one_that_is_not)
{
    CK_ULONG bytes = 0;
    CK_ATTRIBUTE asked[] = {
        {(CK_ULONG[]){CKA_VALUE, CKA_MODULUS, CKA_CLASS}[_i], out, _i < 2 ? ROOM : 1},
        {CKA_VALUE_LEN, &bytes, sizeof bytes},
        {CKA_KEY_TYPE}};

    ck_rv(
        C_GetAttributeValue(session, aes, asked, COUNT_OF(asked)),
        ((CK_RV[]){CKR_ATTRIBUTE_SENSITIVE, CKR_ATTRIBUTE_TYPE_INVALID, CKR_BUFFER_TOO_SMALL})[_i]);
    ck_assert(asked[0].ulValueLen == CK_UNAVAILABLE_INFORMATION && bytes == sizeof value &&
              asked[2].ulValueLen == sizeof(CK_KEY_TYPE));
}
END_TEST

static void use_at_exit(void)
{
    _exit(encrypt_block(session, aes) != CKR_OK || C_Finalize(NULL) != CKR_OK ||
                  encrypt_block(session, aes) != CKR_CRYPTOKI_NOT_INITIALIZED
              ? EXIT_FAILURE
              : 42);
}

START_TEST(an_exit_handler_finds_the_module_whole)
{
    exit(atexit(use_at_exit));
}
END_TEST

void add_pitfall_tests(TCase *tests)
{
    tcase_add_loop_test(tests, both_gcm_layouts_work_and_the_ivs_bits_are_ignored, 0, 2);
    tcase_add_loop_test(tests, bad_ciphertext_is_called_that_and_gives_nothing, 0, 2);
    tcase_add_test(tests, a_size_query_changes_nothing_and_needs_no_daemon);
    tcase_add_test(tests, too_little_room_tells_the_length_and_keeps_the_operation);
    tcase_add_test(tests, room_that_just_fits_is_enough);
    tcase_add_loop_test(tests, both_numbers_of_the_padded_wrap_are_rfc_5649, 0, 2);
    tcase_add_test(tests, a_child_that_finalises_leaves_its_parent_be);
    tcase_add_test(tests, handles_outlast_a_restart_and_never_name_another_key);
    tcase_add_loop_test(tests, every_attribute_is_answered_even_beside_one_that_is_not, 0, 3);
    tcase_add_exit_test(tests, an_exit_handler_finds_the_module_whole, 42);
}
