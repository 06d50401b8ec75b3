#include "pkcs11/module.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <syslog.h>

#define NEW_MODULE                                                                                 \
    {                                                                                              \
        PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP                                          \
    }

/* It has no destructor and is never unloaded, so a call from an exit handler finds it whole. */
struct module module = NEW_MODULE;

void module_forget(void)
{
    module = (struct module)NEW_MODULE;
}

CK_ULONG next_handle(void)
{
    static CK_ULONG last;

    return ++last;
}

int by_handle(const void *a, const void *b)
{
    CK_ULONG x = *(const CK_ULONG *)a, y = *(const CK_ULONG *)b;

    return (x > y) - (x < y);
}

CK_RV module_enter(void)
{
    pthread_rwlock_rdlock(&module.life);
    return module.client ? CKR_OK : CKR_CRYPTOKI_NOT_INITIALIZED;
}

void module_leave(const CK_RV *entered)
{
    (void)entered;
    pthread_rwlock_unlock(&module.life);
}

static CK_RV logged(CK_RV rv)
{
    syslog(LOG_USER | LOG_WARNING, "symphony-pkcs11: %s", failure_text());
    return rv;
}

CK_RV translate(symphony_status status, const struct meanings *meanings)
{
    if (status != SYMPHONY_OK && secure_getenv("SYMPHONY_DEBUG"))
        fprintf(stderr, "symphony-pkcs11: %s\n", failure_text());
    switch (status) {
    case SYMPHONY_OK:
        return CKR_OK;
    case SYMPHONY_E_VERDICT:
        return meanings->verdict;
    case SYMPHONY_E_USAGE:
        return meanings->usage;
    case SYMPHONY_E_DENIED:
        return logged(meanings->denied);
    case SYMPHONY_E_NO_KEY:
        return meanings->no_key;
    case SYMPHONY_E_LOGIN:
        return CKR_USER_NOT_LOGGED_IN;
    case SYMPHONY_E_LOCKED:
        return logged(CKR_PIN_LOCKED);
    case SYMPHONY_E_SYSTEM:
        return logged(CKR_HOST_MEMORY);
    case SYMPHONY_E_EXISTS:
    case SYMPHONY_E_CONFIG:
        return logged(CKR_FUNCTION_FAILED);
    default:
        return logged(CKR_DEVICE_ERROR);
    }
}

void set_field(CK_UTF8CHAR *field, size_t size, struct span text)
{
    memset(field, ' ', size);
    if (text.length > 0)
        memcpy(field, text.bytes, min_size(text.length, size));
}

CK_VERSION module_version(void)
{
    char *rest = NULL;
    CK_BYTE major = (CK_BYTE)strtoul(symphony_version(), &rest, 10);

    return (CK_VERSION){major, (CK_BYTE)strtoul(rest + 1, NULL, 10)};
}
