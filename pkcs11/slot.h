/* Slots. Each token of the cluster has one, and one more is empty, for C_InitToken. */
#ifndef PKCS11_SLOT_H
#define PKCS11_SLOT_H

#include <stdatomic.h>

#include "pkcs11/module.h"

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

/* NULL for the empty slot. It asks the daemons only about a slot that it does not know. */
CK_RV slot_find(CK_SLOT_ID id, struct slot **slot);
void slot_free(struct slot *slot);

/* Takes a NULL slot. */
void count_sessions(const struct slot *slot, CK_ULONG *all, CK_ULONG *writing);

/* Asks the daemons which tokens there are, and what the state of that in slot `id` is. */
CK_RV slots_refresh(CK_SLOT_ID id, CK_TOKEN_INFO *info);

/* A name that the cluster takes, as like the label as can be. With `unique` it has a random end. */
void name_for_label(char name[NAME_BYTES], struct span label, bool unique);

#endif
