/* How many 32-byte GCM encryptions a second some threads get from the PKCS#11 module. */
#include <dlfcn.h>
#include <p11-kit/pkcs11.h>
#include <pthread.h>
#include <stdatomic.h>

#include "cli/bench/bare_round.h"
#include "cli/bench/bench.h"

#define MAX_THREADS 64
#define WARM_UP_MS 300
#define MEASURE_MS 2000
#define MESSAGE_BYTES 32

struct crowd {
    CK_FUNCTION_LIST *module;
    CK_OBJECT_HANDLE key;
    atomic_bool stopping;
    atomic_ulong done, error;
};

static bool went_well(struct crowd *crowd, CK_RV rv)
{
    if (rv != CKR_OK)
        crowd->error = rv;
    return rv == CKR_OK;
}

static CK_SESSION_HANDLE open_session(struct crowd *crowd)
{
    CK_SESSION_HANDLE session = CK_INVALID_HANDLE;

    went_well(crowd, crowd->module->C_OpenSession(1, CKF_SERIAL_SESSION, NULL, NULL, &session));
    return session;
}

static void *encrypt(void *argument)
{
    struct crowd *crowd = argument;
    const CK_FUNCTION_LIST *module = crowd->module;
    CK_SESSION_HANDLE session = open_session(crowd);
    CK_BYTE iv[12], message[MESSAGE_BYTES] = {0}, sealed[MESSAGE_BYTES + BLOCK_BYTES];
    CK_GCM_PARAMS gcm = {iv, sizeof iv, .ulTagBits = 8 * BLOCK_BYTES};

    while (!crowd->stopping && went_well(crowd, module->C_GenerateRandom(session, iv, sizeof iv)) &&
           went_well(crowd,
                     module->C_EncryptInit(session, &(CK_MECHANISM){CKM_AES_GCM, &gcm, sizeof gcm},
                                           crowd->key)) &&
           went_well(crowd, module->C_Encrypt(session, message, sizeof message, sealed,
                                              &(CK_ULONG){sizeof sealed})))
        crowd->done++;
    return NULL;
}

static double run_crowd(struct crowd *crowd, size_t count)
{
    CK_ATTRIBUTE length = {CKA_VALUE_LEN, &(CK_ULONG){16}, sizeof(CK_ULONG)};
    pthread_t threads[MAX_THREADS];
    size_t started = 0;

    went_well(crowd,
              crowd->module->C_GenerateKey(open_session(crowd), &(CK_MECHANISM){CKM_AES_KEY_GEN},
                                           &length, 1, &crowd->key));
    while (started < count &&
           went_well(crowd, pthread_create(&threads[started], NULL, encrypt, crowd) == 0
                                ? CKR_OK
                                : CKR_HOST_MEMORY))
        started++;
    sleep_ms(WARM_UP_MS);

    double start = seconds_now();
    crowd->done = 0;
    sleep_ms(MEASURE_MS);

    double rate = (double)crowd->done / (seconds_now() - start);
    crowd->stopping = true;
    while (started > 0)
        pthread_join(threads[--started], NULL);
    return rate;
}

symphony_status measure_pkcs11(size_t threads, double *rate)
{
    struct crowd crowd = {0};
    char path[PATH_MAX];

    TRY(installed_file("../lib/pkcs11/symphony-pkcs11.so", path));

    void *library = dlopen(path, RTLD_NOW);
    CK_C_GetFunctionList get_functions =
        library ? (CK_C_GetFunctionList)dlsym(library, "C_GetFunctionList") : NULL;
    if (!get_functions)
        return fail(SYMPHONY_E_CONFIG, "cannot load the PKCS#11 module: %s", dlerror());
    if (went_well(&crowd, get_functions(&crowd.module)) &&
        went_well(&crowd, crowd.module->C_Initialize(NULL))) {
        *rate = run_crowd(&crowd, min_size(threads, MAX_THREADS));
        crowd.module->C_Finalize(NULL);
    }
    if (crowd.error != CKR_OK)
        return fail(SYMPHONY_E_UNAVAILABLE, "PKCS#11 error %#lx; SYMPHONY_DEBUG=1 shows its cause",
                    (unsigned long)crowd.error);
    return SYMPHONY_OK;
}
