#include "pkcs11/view.h"

#include <stdlib.h>

void view_release(struct view *const *view)
{
    if (*view && --(*view)->holders == 0) {
        symphony_key_free((*view)->key);
        free(*view);
    }
}

bool is_visible(const struct slot *slot, const struct attributes *attributes)
{
    return slot->role == SYMPHONY_USER || !number_of(attributes, CKA_PRIVATE);
}

bool is_secret_key(const struct view *view)
{
    return view && number_of(&view->attributes, CKA_CLASS) == CKO_SECRET_KEY;
}

bool shows_value(const struct view *view)
{
    return view->info->type == SYMPHONY_KEY_DATA ||
           (is_secret_key(view) && number_of(&view->attributes, CKA_EXTRACTABLE) &&
            !number_of(&view->attributes, CKA_SENSITIVE));
}

CK_RV read_value_of(const struct slot *slot, const struct view *view, void *out)
{
    static const struct meanings meanings = {CKR_GENERAL_ERROR, CKR_GENERAL_ERROR,
                                             CKR_ATTRIBUTE_SENSITIVE, CKR_OBJECT_HANDLE_INVALID};

    return translate(
        symphony_key_export(slot->client, view->key, out, view->info->bytes, &(size_t){0}),
        &meanings);
}
