/* Prints how many 32-byte GCM encryptions a second THREADS threads get from the PKCS#11 module. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "pkcs11/cryptoki.h"
#include "proto/text.h"

#define MAX_THREADS 1024
#define WARM_UP_MS 500
#define MEASURE_MS 3000
#define MESSAGE_BYTES 32

static CK_OBJECT_HANDLE key;
static atomic_bool stopping;
static atomic_ulong done;

static void must(CK_RV rv)
{
    if (rv == CKR_OK)
        return;
    fprintf(stderr, "pkcs11_threads: error %#lx; SYMPHONY_DEBUG=1 shows its cause\n", rv);
    _Exit(EXIT_FAILURE);
}

static CK_SESSION_HANDLE open_session(void)
{
    CK_SESSION_HANDLE session = CK_INVALID_HANDLE;

    must(C_OpenSession(1, CKF_SERIAL_SESSION, NULL, NULL, &session));
    return session;
}

static void *encrypt(void *unused)
{
    CK_SESSION_HANDLE session = open_session();
    CK_BYTE iv[12], message[MESSAGE_BYTES] = {0}, sealed[MESSAGE_BYTES + BLOCK_BYTES];
    CK_GCM_PARAMS gcm = {iv, sizeof iv, .ulTagBits = 8 * BLOCK_BYTES};

    for (; !stopping; done++) {
        must(C_GenerateRandom(session, iv, sizeof iv));
        must(C_EncryptInit(session, &(CK_MECHANISM){CKM_AES_GCM, &gcm, sizeof gcm}, key));
        must(C_Encrypt(session, message, sizeof message, sealed, &(CK_ULONG){sizeof sealed}));
    }
    return unused;
}

int main(int argc, char **argv)
{
    CK_ATTRIBUTE length = {CKA_VALUE_LEN, &(CK_ULONG){16}, sizeof(CK_ULONG)};
    static pthread_t threads[MAX_THREADS];
    uint64_t count = 0;

    if (argc != 2 || parse_number(argv[1], 1, MAX_THREADS, &count) != SYMPHONY_OK) {
        fputs("Usage: pkcs11_threads THREADS\n", stderr);
        return EXIT_FAILURE;
    }
    must(C_Initialize(NULL));
    must(C_GenerateKey(open_session(), &(CK_MECHANISM){CKM_AES_KEY_GEN}, &length, 1, &key));
    for (size_t i = 0; i < count; i++)
        must(pthread_create(&threads[i], NULL, encrypt, NULL) == 0 ? CKR_OK : CKR_HOST_MEMORY);
    sleep_ms(WARM_UP_MS);

    int64_t start = clock_ms();
    done = 0;
    sleep_ms(MEASURE_MS);
    printf("%.0f\n", (double)done * 1000 / (double)(clock_ms() - start));
    stopping = true;
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    must(C_Finalize(NULL));
    return EXIT_SUCCESS;
}
