#include "pkcs11/session.h"

#include <search.h>
#include <sodium.h>
#include <stdlib.h>

static struct session *hold(CK_SESSION_HANDLE handle)
{
    LOCKED(&module.tables);
    struct session **node = tfind(&handle, &module.sessions, by_handle);

    if (node)
        (*node)->holders++;
    return node ? *node : NULL;
}

CK_RV session_enter(CK_SESSION_HANDLE handle, struct session **session)
{
    REQUIRE(*session = hold(handle), CKR_SESSION_HANDLE_INVALID);
    lock_take(&(*session)->lock);
    return (*session)->closed ? CKR_SESSION_CLOSED : CKR_OK;
}

static void session_free(struct session *session)
{
    lock_destroy(&session->lock);
    free(session);
}

void session_leave(struct session *const *session)
{
    if (!*session)
        return;
    lock_release(&(*session)->lock);

    LOCKED(&module.tables);
    if (--(*session)->holders == 0 && (*session)->closed)
        session_free(*session);
}

static CK_RV add_session(struct slot *slot, bool writes, CK_SESSION_HANDLE *handle)
{
    LOCKED(&module.tables);
    struct session *session = malloc(sizeof *session);

    REQUIRE(session, CKR_HOST_MEMORY);
    *session = (struct session){next_handle(), slot, writes};

    CK_RV rv = lock_create(&session->lock);
    if (rv != CKR_OK) {
        free(session);
        return rv;
    }
    if (!tsearch(session, &module.sessions, by_handle)) {
        session_free(session);
        return CKR_HOST_MEMORY;
    }
    LIST_INSERT_HEAD(&slot->sessions, session, in_slot);
    slot->open_sessions++;
    slot->writing_sessions += writes;
    *handle = session->handle;
    return CKR_OK;
}

CK_RV C_OpenSession(CK_SLOT_ID slotID, CK_FLAGS flags, void *application, CK_NOTIFY notify,
                    CK_SESSION_HANDLE *session)
{
    IN_MODULE();
    struct slot *slot = NULL;

    (void)application, (void)notify;
    REQUIRE(session, CKR_ARGUMENTS_BAD);
    CHECK(slot_find(slotID, FULLY, &slot));
    REQUIRE(flags & CKF_SERIAL_SESSION, CKR_SESSION_PARALLEL_NOT_SUPPORTED);
    REQUIRE(slot, CKR_TOKEN_NOT_RECOGNIZED);

    LOCKED(&slot->lock);
    REQUIRE((flags & CKF_RW_SESSION) || slot->role != SYMPHONY_OFFICER,
            CKR_SESSION_READ_WRITE_SO_EXISTS);
    return add_session(slot, (flags & CKF_RW_SESSION) != 0, session);
}

/* Returns whether it was its slot's last. */
static bool remove_session(struct session *session)
{
    LOCKED(&module.tables);

    session->closed = true;
    tdelete(session, &module.sessions, by_handle);
    LIST_REMOVE(session, in_slot);
    session->slot->writing_sessions -= session->writes;
    return --session->slot->open_sessions == 0;
}

void end_login(struct slot *slot)
{
    slot->role = 0;
    end_objects(slot, &slot->private_objects);
    symphony_logout(slot->client);
}

static CK_RV close_session(CK_SESSION_HANDLE handle)
{
    AT_END(session_leave) struct session *session = NULL;

    CHECK(session_enter(handle, &session));
    for (size_t i = 0; i < COUNT_OF(session->operations); i++)
        operation_end(&session->operations[i]);
    buffer_free(&session->found);
    end_objects(session->slot, &session->objects);

    LOCKED(&session->slot->lock);
    if (remove_session(session))
        end_login(session->slot);
    return CKR_OK;
}

CK_RV C_CloseSession(CK_SESSION_HANDLE session)
{
    IN_MODULE();

    return close_session(session);
}

static CK_SESSION_HANDLE any_session(const struct slot *slot)
{
    LOCKED(&module.tables);

    return LIST_EMPTY(&slot->sessions) ? CK_INVALID_HANDLE : LIST_FIRST(&slot->sessions)->handle;
}

void close_sessions(struct slot *slot)
{
    for (CK_SESSION_HANDLE handle; (handle = any_session(slot)) != CK_INVALID_HANDLE;)
        close_session(handle);
}

CK_RV C_CloseAllSessions(CK_SLOT_ID slotID)
{
    IN_MODULE();
    struct slot *slot = NULL;

    CHECK(slot_find(slotID, BRIEFLY, &slot));
    if (slot)
        close_sessions(slot);
    return CKR_OK;
}

CK_RV C_GetSessionInfo(CK_SESSION_HANDLE handle, CK_SESSION_INFO *info)
{
    static const CK_STATE states[][2] = {
        {CKS_RO_PUBLIC_SESSION, CKS_RW_PUBLIC_SESSION},
        [SYMPHONY_USER] = {CKS_RO_USER_FUNCTIONS, CKS_RW_USER_FUNCTIONS},
        [SYMPHONY_OFFICER] = {CKS_RO_PUBLIC_SESSION, CKS_RW_SO_FUNCTIONS}};
    IN_SESSION(handle);

    REQUIRE(info, CKR_ARGUMENTS_BAD);
    *info = (CK_SESSION_INFO){session->slot->id, states[session->slot->role][session->writes],
                              CKF_SERIAL_SESSION | (session->writes ? CKF_RW_SESSION : 0)};
    return CKR_OK;
}

CK_RV C_SessionCancel(CK_SESSION_HANDLE handle, CK_FLAGS flags)
{
    IN_SESSION(handle);

    for (enum purpose purpose = 0; purpose < PURPOSES_OF_OPERATIONS; purpose++)
        if (flags & flag_of_purpose(purpose))
            operation_end(&session->operations[purpose]);
    session->finding &= !(flags & CKF_FIND_OBJECTS);
    return CKR_OK;
}

/* These come from this host's kernel: a caller's nonces and IVs are no secret of the cluster. */
CK_RV C_GenerateRandom(CK_SESSION_HANDLE handle, CK_BYTE *out, CK_ULONG length)
{
    IN_SESSION(handle);

    REQUIRE(out || length == 0, CKR_ARGUMENTS_BAD);
    REQUIRE(length <= MAX_CALL_BYTES, CKR_DATA_LEN_RANGE);
    if (length > 0)
        randombytes_buf(out, length);
    return CKR_OK;
}

CK_RV C_SeedRandom(CK_SESSION_HANDLE handle, CK_BYTE *seed, CK_ULONG length)
{
    IN_SESSION(handle);

    REQUIRE(seed || length == 0, CKR_ARGUMENTS_BAD);
    return CKR_RANDOM_SEED_NOT_SUPPORTED;
}
