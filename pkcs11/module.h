/*
 * What all parts of the module share: its state, the order of its locks, and its errors.
 *
 * Every call shares `life` with all others, and C_Finalize takes it alone. A call on a session then
 * holds that session's lock, and one that involves a PIN its slot's. `tables` comes last, and is
 * never held while the daemons are asked, so that the requests of many threads share batches.
 */
#ifndef PKCS11_MODULE_H
#define PKCS11_MODULE_H

#include <pthread.h>
#include <sys/queue.h>

#include "client/symphony.h"
#include "pkcs11/lock.h"
#include "proto/token.h"

#define MANUFACTURER "Symphony"
#define MAX_CALL_BYTES SYMPHONY_MAX_GCM_BYTES /* of the data in one call */

/* Returns from the calling function unless `call` gives CKR_OK, or unless `condition` holds. */
#define CHECK(call)                                                                                \
    do {                                                                                           \
        CK_RV checked = (call);                                                                    \
        if (checked != CKR_OK)                                                                     \
            return checked;                                                                        \
    } while (0)
#define REQUIRE(condition, error) CHECK((condition) ? CKR_OK : (error))

/* Has `function` called on a variable when its scope ends,
 * so that CHECK can return at any point. */
#define AT_END(function) __attribute__((cleanup(function)))

struct module {
    pthread_rwlock_t life;
    struct lock tables;
    symphony_client *client; /* NULL until C_Initialize */

    /* Under `tables`. */
    void *sessions, *handles, *ids; /* trees of tsearch() */

    struct {
        pid_t process;
        uint64_t next;
    } ivs; /* see message_iv.c */
};

extern struct module module;

/* For the child of a fork: the state is as before C_Initialize, and nothing is freed. */
void module_forget(void);

/* Sessions and objects never get the same number twice in a process. Needs `tables`. */
CK_ULONG next_handle(void);

/* For trees of structs that begin with their handle. */
int by_handle(const void *a, const void *b);

CK_RV module_enter(void);
void module_leave(const CK_RV *entered);

#define IN_MODULE()                                                                                \
    AT_END(module_leave) const CK_RV entered = module_enter();                                     \
    CHECK(entered)

/* The errors whose meaning depends on the call. */
struct meanings {
    CK_RV verdict, usage, denied, no_key;
};

/* PKCS#11 has no room for a cause, so that of a refusal or a lost daemon goes to syslog. */
CK_RV translate(symphony_status status, const struct meanings *meanings);

/* A text field of the standard: filled with spaces, and not terminated. */
void set_field(CK_UTF8CHAR *field, size_t size, struct span text);
CK_VERSION module_version(void);

/* For a list that the caller first asks the length of. Returns whether to fill it. */
static inline bool has_room(const void *out, CK_ULONG *room, size_t needed, CK_RV *rv)
{
    *rv = out && *room < needed ? CKR_BUFFER_TOO_SMALL : CKR_OK;
    *room = needed;
    return out && *rv == CKR_OK;
}

#endif
