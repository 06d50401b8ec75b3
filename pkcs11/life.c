/* C_Initialize, C_Finalize and fork: where all parts of the module begin and end. */
#include "pkcs11/convoy.h"
#include "pkcs11/session.h"

/* The parent's sessions and keys are not the child's to end, and its locks may be held. */
static void forget_parent(void)
{
    convoys_forget();
    module_forget();
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_parent);
}

static void release_module(void)
{
    symphony_close(module.client);
    module.client = NULL;
    lock_destroy(&module.tables);
}

static CK_RV start(const CK_C_INITIALIZE_ARGS *args)
{
    REQUIRE(!module.client, CKR_CRYPTOKI_ALREADY_INITIALIZED);
    locks_choose(args);
    CHECK(lock_create(&module.tables));

    CK_RV rv = translate(symphony_open(NULL, &module.client), &TOKEN_MEANINGS);
    if (rv == CKR_OK)
        rv = slots_start();
    if (rv != CKR_OK)
        release_module();
    return rv;
}

static CK_RV stop(void)
{
    REQUIRE(module.client, CKR_CRYPTOKI_NOT_INITIALIZED);
    slots_visit(close_sessions);
    forget_handles();
    slots_stop();
    release_module();
    return CKR_OK;
}

static bool is_started(void)
{
    AT_END(module_leave) const CK_RV entered = module_enter();

    return entered == CKR_OK;
}

CK_RV C_Initialize(void *init_args)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const CK_C_INITIALIZE_ARGS *args = init_args;

    if (args) {
        int callbacks =
            !!args->CreateMutex + !!args->DestroyMutex + !!args->LockMutex + !!args->UnlockMutex;
        REQUIRE(!args->pReserved && callbacks % 4 == 0, CKR_ARGUMENTS_BAD);
    }
    pthread_once(&once, watch_forks);

    /* A second caller need not wait for the calls that are under way. */
    REQUIRE(!is_started(), CKR_CRYPTOKI_ALREADY_INITIALIZED);
    pthread_rwlock_wrlock(&module.life);
    CK_RV rv = start(args);
    pthread_rwlock_unlock(&module.life);
    return rv;
}

CK_RV C_Finalize(void *pReserved)
{
    REQUIRE(!pReserved, CKR_ARGUMENTS_BAD);
    pthread_rwlock_wrlock(&module.life);
    CK_RV rv = stop();
    pthread_rwlock_unlock(&module.life);
    return rv;
}
