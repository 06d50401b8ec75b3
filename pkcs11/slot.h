/*
 * Slots. Each token of the cluster has one, and one more is empty, for C_InitToken.
 *
 * A cluster that gives no list of its tokens counts as pulled out: the slots stay, with no token
 * present. But the standard lets no session outlast its token, and ours outlast an outage. So a
 * token stays present while this process has a session on it.
 */
#ifndef PKCS11_SLOT_H
#define PKCS11_SLOT_H

#include <stdatomic.h>

#include "pkcs11/module.h"

#define SLOT_IDS (1 + MAX_TOKENS) /* 0 is never used */

LIST_HEAD(handle_list, handle);

/* It stays until C_Finalize. */
struct slot {
    CK_SLOT_ID id;
    symphony_client *client;
    struct lock lock;           /* for logging in and out, PINs, and opening and closing sessions */
    _Atomic symphony_role role; /* who is logged in, or 0 */

    /* Under `tables`. */
    LIST_HEAD(, session) sessions;
    CK_ULONG open_sessions, writing_sessions;
    struct handle_list session_objects, private_objects;
};

extern const struct meanings TOKEN_MEANINGS;

/* Neither these nor slots_visit() may run beside another call. */
CK_RV slots_start(void);
void slots_stop(void);
void slots_visit(void (*visit)(struct slot *slot));

/* A caller that only looks around may be after another module's token, so it waits BRIEFLY for the
 * daemons, and not at all if they were silent a moment ago. One that means to use ours waits FULLY.
 */
enum patience { BRIEFLY, FULLY };

/* Asks the daemons which tokens there are, and shows each to `visit`, unless that is NULL.
 * CKR_TOKEN_NOT_PRESENT if they cannot be reached, and BRIEFLY if they refuse too. */
CK_RV slots_refresh(enum patience patience, symphony_token_visitor *visit, void *context);

/* NULL for the empty slot. It asks the daemons only if it knows of no token in that slot. */
CK_RV slot_find(CK_SLOT_ID id, enum patience patience, struct slot **slot);

/* As they were at the last refresh. */
size_t slots_list(bool with_token, CK_SLOT_ID ids[SLOT_IDS]);
bool cluster_is_missing(void);

/* A slot whose token has come or gone since the first refresh, or since it was last given; or 0. */
CK_SLOT_ID slots_next_event(void);

/* Takes a NULL slot. */
void count_sessions(const struct slot *slot, CK_ULONG *all, CK_ULONG *writing);

#endif
