/* An application that brings its own mutexes. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "tests/pkcs11/token.h"

static atomic_int created, destroyed, taken, released;
static CK_RV creating_gives, locking_gives;

static CK_RV create(void **mutex)
{
    if (creating_gives != CKR_OK)
        return creating_gives;

    pthread_mutex_t *made = malloc(sizeof(pthread_mutex_t));
    pthread_mutexattr_t checking;

    ck_assert_ptr_nonnull(made);
    pthread_mutexattr_init(&checking);
    pthread_mutexattr_settype(&checking, PTHREAD_MUTEX_ERRORCHECK);
    pthread_mutex_init(made, &checking);
    *mutex = made;
    created++;
    return CKR_OK;
}

static CK_RV destroy(void *mutex)
{
    ck_assert_int_eq(pthread_mutex_destroy(mutex), 0);
    free(mutex);
    destroyed++;
    return CKR_OK;
}

static CK_RV take(void *mutex)
{
    if (locking_gives != CKR_OK)
        return locking_gives;
    ck_assert_int_eq(pthread_mutex_lock(mutex), 0);
    taken++;
    return CKR_OK;
}

static CK_RV release(void *mutex)
{
    ck_assert_int_eq(pthread_mutex_unlock(mutex), 0);
    released++;
    return CKR_OK;
}

static CK_RV initialize(CK_FLAGS flags)
{
    return C_Initialize(&(CK_C_INITIALIZE_ARGS){create, destroy, take, release, flags});
}

static void *encrypt_in_sessions(void *unused)
{
    for (int call = 0; call < 5; call++) {
        CK_SESSION_HANDLE own = 0;

        ok(C_OpenSession(1, CKF_SERIAL_SESSION, NULL, NULL, &own));
        ok(encrypt_block(own, aes));
        ok(C_CloseSession(own));
    }
    return unused;
}

static void work_in_threads(CK_FLAGS flags)
{
    pthread_t threads[8];

    ok(C_Finalize(NULL));
    ok(initialize(flags));
    ck_rv(C_Initialize(NULL), CKR_CRYPTOKI_ALREADY_INITIALIZED);
    ok(C_OpenSession(1, CKF_SERIAL_SESSION, NULL, NULL, &session));
    aes = import(CKK_AES, TEMPLATE(READABLE));
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, encrypt_in_sessions, NULL), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    ok(C_Finalize(NULL));
}

START_TEST(the_applications_mutexes_are_used_and_all_given_back)
{
    work_in_threads(0);
    ck_assert(created > 0 && destroyed == created);
    ck_assert(taken > 0 && released == taken);

    int before = taken;
    open_and_log_in();
    ck_assert_int_eq(taken, before);
}
END_TEST

START_TEST(the_systems_mutexes_are_used_where_they_are_allowed)
{
    work_in_threads(CKF_OS_LOCKING_OK);
    ck_assert_int_eq(created + taken, 0);
}
END_TEST

START_TEST(a_mutex_that_does_not_lock_is_not_unlocked_and_stops_nothing)
{
    locking_gives = CKR_MUTEX_BAD;
    work_in_threads(0);
    ck_assert(created > 0 && released == 0);
}
END_TEST

START_TEST(a_mutex_that_cannot_be_made_fails_the_call_that_needs_it)
{
    ok(C_Finalize(NULL));
    creating_gives = CKR_HOST_MEMORY;
    ck_rv(initialize(0), CKR_HOST_MEMORY);
    creating_gives = CKR_OK;
    ok(initialize(0));
    for (int needs = 0; needs < 2; needs++) { /* one for the slot, and then one for the session */
        creating_gives = CKR_HOST_MEMORY;
        ck_rv(C_OpenSession(1, CKF_SERIAL_SESSION, NULL, NULL, &session), CKR_HOST_MEMORY);
        creating_gives = CKR_OK;
        ok(C_OpenSession(1, CKF_SERIAL_SESSION, NULL, NULL, &session));
    }
    ok(C_Finalize(NULL));
    ck_assert_int_eq(destroyed, created);
}
END_TEST

void add_mutex_tests(TCase *tests)
{
    tcase_add_test(tests, the_applications_mutexes_are_used_and_all_given_back);
    tcase_add_test(tests, the_systems_mutexes_are_used_where_they_are_allowed);
    tcase_add_test(tests, a_mutex_that_does_not_lock_is_not_unlocked_and_stops_nothing);
    tcase_add_test(tests, a_mutex_that_cannot_be_made_fails_the_call_that_needs_it);
}
