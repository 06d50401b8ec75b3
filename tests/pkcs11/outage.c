/* The slots, while the cluster is away and when it is back. */
#include "tests/pkcs11/token.h"

#define DOWN "$SYMPHONY dev down $CLUSTER"
#define UP "$SYMPHONY dev up $CLUSTER >/dev/null"

static CK_ULONG count_slots(CK_BBOOL with_token)
{
    CK_SLOT_ID ids[8];
    CK_ULONG length = 0, filled = COUNT_OF(ids);

    ok(C_GetSlotList(with_token, NULL, &length));
    ok(C_GetSlotList(with_token, ids, &filled));
    ck_assert(filled == length && (length == 0 || ids[0] == 1));
    return length;
}

static bool has_token(CK_SLOT_ID id)
{
    CK_SLOT_INFO info;

    ok(C_GetSlotInfo(id, &info));
    ck_assert(info.flags & CKF_REMOVABLE_DEVICE);
    return (info.flags & CKF_TOKEN_PRESENT) != 0;
}

static CK_SLOT_ID next_event(void)
{
    CK_SLOT_ID id = 0;

    CK_RV rv = C_WaitForSlotEvent(CKF_DONT_BLOCK, &id, NULL);
    ck_rv(rv, id != 0 ? CKR_OK : CKR_NO_EVENT);
    return id;
}

static void start_anew(void)
{
    ok(C_Finalize(NULL));
    ok(C_Initialize(NULL));
}

/* Each of the ways in which a program may be waiting for its token. */
static bool sees_the_token(int way)
{
    CK_ULONG room = 8;

    switch (way) {
    case 0:
        return count_slots(CK_TRUE) == 2;
    case 1:
        return C_GetSlotList(CK_TRUE, (CK_SLOT_ID[8]){0}, &room) == CKR_OK && room == 2;
    case 2:
        return has_token(1);
    case 3:
        return next_event() == 1;
    case 4:
        return C_GetTokenInfo(1, &(CK_TOKEN_INFO){0}) == CKR_OK;
    default:
        return C_OpenSession(1, CKF_SERIAL_SESSION, NULL, NULL, &session) == CKR_OK;
    }
}

START_TEST(a_slot_has_no_token_until_the_cluster_is_there)
{
    shell(DOWN);
    start_anew();
    ck_assert_uint_eq(count_slots(CK_FALSE), 1);
    ck_assert_uint_eq(count_slots(CK_TRUE), 0);
    ck_assert(!has_token(1) && !has_token(2) && !sees_the_token(_i));
    ck_rv(C_GetTokenInfo(1, &(CK_TOKEN_INFO){0}), CKR_TOKEN_NOT_PRESENT);
    ck_rv(C_GetMechanismList(1, NULL, &(CK_ULONG){0}), CKR_TOKEN_NOT_PRESENT);
    ck_rv(C_OpenSession(1, CKF_SERIAL_SESSION, NULL, NULL, &session), CKR_TOKEN_NOT_PRESENT);
    ck_rv(C_GetSlotInfo(0, &(CK_SLOT_INFO){0}), CKR_SLOT_ID_INVALID);
    shell(UP);
    ck_assert(sees_the_token(_i));
    ck_rv(C_GetSlotInfo(3, &(CK_SLOT_INFO){0}), CKR_SLOT_ID_INVALID);
}
END_TEST

START_TEST(known_slots_stay_and_a_token_stays_while_it_has_a_session)
{
    ck_assert_uint_eq(count_slots(CK_TRUE), 2);
    ck_assert_uint_eq(next_event(), 0);
    shell(DOWN);
    ck_assert_uint_eq(count_slots(CK_FALSE), 2);
    ck_assert_uint_eq(count_slots(CK_TRUE), 1);
    ck_assert(has_token(1) && !has_token(2));
    ck_rv(C_GetTokenInfo(1, &(CK_TOKEN_INFO){0}), CKR_DEVICE_ERROR);
    ck_assert_uint_eq(next_event(), 2);
    ck_assert_uint_eq(next_event(), 0);

    ok(C_CloseSession(session));
    ck_assert(!has_token(1) && next_event() == 1);
    shell(UP);
    for (CK_SLOT_ID id = 1; id <= 2; id++)
        ck_assert_uint_eq(next_event(), id);
    ck_assert_uint_eq(next_event(), 0);
}
END_TEST

/* It wakes after the 2 s that a list waits for, and within the 8 s of the client's timeout. */
START_TEST(a_frozen_daemon_is_not_waited_for_unless_the_token_is_to_be_used)
{
    start_anew();
    shell("pid=$(cat $CLUSTER/party1/mpcd.pid); kill -STOP $pid; (sleep 5; kill -CONT $pid) &");
    ck_assert_uint_eq(count_slots(CK_TRUE), 0);
    ok(C_OpenSession(1, CKF_SERIAL_SESSION, NULL, NULL, &session));
    ck_assert_uint_eq(count_slots(CK_TRUE), 2);
    shell("until $SYMPHONY status >/dev/null 2>&1; do sleep 0.1; done");
}
END_TEST

void add_outage_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_slot_has_no_token_until_the_cluster_is_there, 0, 6);
    tcase_add_test(tests, known_slots_stay_and_a_token_stays_while_it_has_a_session);
    tcase_add_test(tests, a_frozen_daemon_is_not_waited_for_unless_the_token_is_to_be_used);
}
