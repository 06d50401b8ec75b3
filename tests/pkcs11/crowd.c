/* Calls among many sessions and objects. test_pkcs11_growth.py counts their instructions. */
#include <stdlib.h>

#include "tests/pkcs11/token.h"

#define CALLS 20

static void find_one_by_one(size_t objects)
{
    CK_OBJECT_HANDLE found = 0;
    CK_ULONG how_many = 0;

    ok(C_FindObjectsInit(session, TEMPLATE(TEXT(CKA_ID, "crowd"))));
    for (size_t i = 0; i <= objects; i++) {
        CK_OBJECT_HANDLE last = found;

        ok(C_FindObjects(session, &found, 1, &how_many));
        ck_assert(i < objects ? how_many == 1 && found != last : how_many == 0);
    }
    ok(C_FindObjectsFinal(session));
}

START_TEST(calls_in_a_crowd)
{
    const char *asked = getenv("CROWD");
    ck_assert_ptr_nonnull(asked);

    size_t size = strtoul(asked, NULL, 10);
    CK_SESSION_HANDLE other = 0;

    ok(C_Logout(session));
    for (size_t i = 0; i < size; i++) {
        ok(C_OpenSession(1, CKF_SERIAL_SESSION, NULL, NULL, &other));
        import(CKK_AES, TEMPLATE(TEXT(CKA_ID, "crowd")));
    }
    find_one_by_one(size);
    for (int i = 0; i < CALLS; i++) {
        ok(C_OpenSession(1, CKF_SERIAL_SESSION, NULL, NULL, &other));
        ck_rv(C_Login(other, CKU_SO, (CK_BYTE *)"none", 4), CKR_SESSION_READ_ONLY_EXISTS);
        ok(C_CloseSession(other));
    }
}
END_TEST

void add_crowd_tests(TCase *tests)
{
    tcase_add_test(tests, calls_in_a_crowd);
}
