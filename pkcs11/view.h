/* What the module knows of an object, and who may see how much of it. */
#ifndef PKCS11_VIEW_H
#define PKCS11_VIEW_H

#include "pkcs11/attributes.h"
#include "pkcs11/slot.h"

/* An object as it was last seen. It never changes: a later view takes its place in the handle. */
struct view {
    atomic_size_t holders;
    symphony_key *key;
    const symphony_key_info *info;
    struct attributes attributes;
};

void view_release(struct view *const *view);

#define HELD AT_END(view_release) struct view

bool is_visible(const struct slot *slot, const struct attributes *attributes);

/* Takes NULL. */
bool is_secret_key(const struct view *view);

/* Whether its attributes let CKA_VALUE be read.
 * Reading it then asks the daemons, who may refuse. */
bool shows_value(const struct view *view);
CK_RV read_value_of(const struct slot *slot, const struct view *view, void *out);

#endif
