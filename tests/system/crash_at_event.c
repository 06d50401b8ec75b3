/*
 * For LD_PRELOAD: kills a daemon at the event whose number is in $CRASH_AT. The events are each
 * message that it encrypts, each wait for the disk, and the first and the third write after one.
 * The lanes that compute are left out, since they fill their pools meanwhile.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <sodium.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

static atomic_long events;
static _Thread_local unsigned writes;

static void event(void)
{
    const char *fatal = getenv("CRASH_AT");
    char thread[16] = "";

    prctl(PR_GET_NAME, thread);
    if (fatal && !strstr(thread, "short") && !strstr(thread, "bulk") &&
        events++ == strtol(fatal, NULL, 10))
        kill(getpid(), SIGKILL);
}

/* The libraries have other names for the parameters. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
ssize_t pwrite64(int fd, const void *bytes, size_t length, off64_t at)
{
    if (++writes == 1 || writes == 3)
        event();
    return REAL(pwrite64)(fd, bytes, length, at);
}

int fdatasync(int fd)
{
    writes = 0;
    event();
    return REAL(fdatasync)(fd);
}

#define ENCRYPTION(function, key_type)                                                             \
    int function(unsigned char *out, unsigned long long *out_bytes, const unsigned char *in,       \
                 unsigned long long in_bytes, const unsigned char *ad,                             \
                 unsigned long long ad_bytes, const unsigned char *unused,                         \
                 const unsigned char *nonce, const key_type *key)                                  \
    {                                                                                              \
        event();                                                                                   \
        return REAL(function)(out, out_bytes, in, in_bytes, ad, ad_bytes, unused, nonce, key);     \
    }

ENCRYPTION(crypto_aead_aes256gcm_encrypt_afternm, crypto_aead_aes256gcm_state)
ENCRYPTION(crypto_aead_chacha20poly1305_ietf_encrypt, unsigned char)
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
