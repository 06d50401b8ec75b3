/* Sessions. */
#ifndef PKCS11_SESSION_H
#define PKCS11_SESSION_H

#include "pkcs11/handles.h"
#include "pkcs11/operation.h"

struct session {
    CK_SESSION_HANDLE handle;
    struct slot *slot;
    bool writes;

    /* Under `tables`. */
    size_t holders;
    LIST_ENTRY(session) in_slot;
    struct handle_list objects; /* its session objects */

    struct lock lock; /* for the rest */
    bool closed;
    struct operation operations[PURPOSES_OF_OPERATIONS];

    bool finding;
    struct buffer found; /* the handles of the search */
    size_t given_out;    /* how many of them */
};

CK_RV session_enter(CK_SESSION_HANDLE handle, struct session **session);
void session_leave(struct session *const *session);

/* Declares `session`, and holds it until the function returns. */
#define IN_SESSION(handle)                                                                         \
    IN_MODULE();                                                                                   \
    AT_END(session_leave) struct session *session = NULL;                                          \
    CHECK(session_enter(handle, &session))

/* Logs out, with the lock of the slot. */
void end_login(struct slot *slot);
void close_sessions(struct slot *slot);

#endif
