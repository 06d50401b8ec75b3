#include "pkcs11/handles.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "pkcs11/rules.h"

struct handle {
    CK_OBJECT_HANDLE number;
    uint8_t id[ID_BYTES];
    const struct slot *slot;
    struct view *view;

    CK_SESSION_HANDLE owner; /* CK_INVALID_HANDLE for a token object */
    LIST_ENTRY(handle) in_slot;
};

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

static struct handle *find(CK_OBJECT_HANDLE number)
{
    struct handle **node = tfind(&number, &module.handles, by_handle);

    return node ? *node : NULL;
}

static struct view *hold_view(const struct slot *slot, CK_OBJECT_HANDLE number)
{
    LOCKED(&module.tables);
    const struct handle *handle = find(number);

    if (!handle || handle->slot != slot)
        return NULL;
    handle->view->holders++;
    return handle->view;
}

struct view *view_of(const struct slot *slot, CK_OBJECT_HANDLE handle)
{
    struct view *view = hold_view(slot, handle);

    if (!view || is_visible(slot, &view->attributes))
        return view;
    view_release(&view);
    return NULL;
}

bool shows_value(const struct view *view)
{
    return view->info->type == SYMPHONY_KEY_DATA ||
           (number_of(&view->attributes, CKA_EXTRACTABLE) &&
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

static int by_id(const void *a, const void *b)
{
    return memcmp(((const struct handle *)a)->id, ((const struct handle *)b)->id, ID_BYTES);
}

static struct handle *find_or_add(struct slot *slot, CK_SESSION_HANDLE owner,
                                  const symphony_key_info *key)
{
    struct handle wanted = {
        .slot = slot, .owner = key->flags & SYMPHONY_KEY_TEMPORARY ? owner : CK_INVALID_HANDLE};

    memcpy(wanted.id, key->id, ID_BYTES);

    struct handle **node = tfind(&wanted, &module.ids, by_id),
                  *handle = node ? *node : malloc(sizeof *handle);
    if (node || !handle)
        return handle;
    *handle = wanted;
    handle->number = next_handle();
    if (!tsearch(handle, &module.ids, by_id) || !tsearch(handle, &module.handles, by_handle)) {
        tdelete(handle, &module.ids, by_id);
        free(handle);
        return NULL;
    }
    if (handle->owner != CK_INVALID_HANDLE)
        LIST_INSERT_HEAD(&slot->session_objects, handle, in_slot);
    return handle;
}

CK_RV remember(struct slot *slot, CK_SESSION_HANDLE owner, symphony_key *key,
               CK_OBJECT_HANDLE *handle)
{
    HELD *view = malloc(sizeof *view);

    if (!view) {
        symphony_key_free(key);
        return CKR_HOST_MEMORY;
    }
    *view = (struct view){1, key, symphony_key_get_info(key)};
    attributes_of_key(&view->attributes, view->info);

    LOCKED(&module.tables);
    struct handle *found = find_or_add(slot, owner, view->info);
    REQUIRE(found, CKR_HOST_MEMORY);
    view_release(&found->view);
    view->holders++;
    found->view = view;
    *handle = found->number;
    return CKR_OK;
}

static void free_handle(void *pointer)
{
    struct handle *handle = pointer;

    view_release(&handle->view);
    free(handle);
}

void forget(CK_OBJECT_HANDLE handle)
{
    LOCKED(&module.tables);
    struct handle *found = find(handle);

    if (!found)
        return;
    tdelete(found, &module.handles, by_handle);
    tdelete(found, &module.ids, by_id);
    if (found->owner != CK_INVALID_HANDLE)
        LIST_REMOVE(found, in_slot);
    free_handle(found);
}

static void select_session_objects(const struct slot *slot, const CK_SESSION_HANDLE *owner,
                                   struct buffer *handles)
{
    LOCKED(&module.tables);

    for (const struct handle *handle = LIST_FIRST(&slot->session_objects); handle;
         handle = LIST_NEXT(handle, in_slot))
        if (!owner ||
            (*owner == PRIVATE_OBJECTS ? number_of(&handle->view->attributes, CKA_PRIVATE) != 0
                                       : handle->owner == *owner))
            put_bytes(handles, &handle->number, sizeof handle->number);
}

void list_session_objects(const struct slot *slot, struct buffer *handles)
{
    select_session_objects(slot, NULL, handles);
}

/* If the daemons cannot be told, the keys end with this process's lease. */
void destroy_session_objects(struct slot *slot, CK_SESSION_HANDLE owner)
{
    AT_END(buffer_free) struct buffer doomed = {0};
    bool reachable = true;

    select_session_objects(slot, &owner, &doomed);
    for (size_t i = 0; i < handle_count(&doomed); i++) {
        HELD *view = hold_view(slot, handle_at(&doomed, i));

        forget(handle_at(&doomed, i));
        if (view && reachable)
            reachable = symphony_key_delete(slot->client, view->key) != SYMPHONY_E_UNAVAILABLE;
    }
}

struct selection {
    const struct slot *slot;
    struct buffer *handles;
};

static void select_in_slot(const void *node, VISIT visit, void *context)
{
    const struct handle *handle = *(struct handle *const *)node;
    const struct selection *selection = context;

    if ((visit == postorder || visit == leaf) && handle->slot == selection->slot)
        put_bytes(selection->handles, &handle->number, sizeof handle->number);
}

CK_RV forget_token_objects(const struct slot *slot)
{
    AT_END(buffer_free) struct buffer doomed = {0};

    pthread_mutex_lock(&module.tables);
    twalk_r(module.handles, select_in_slot, &(struct selection){slot, &doomed});
    pthread_mutex_unlock(&module.tables);
    for (size_t i = 0; i < handle_count(&doomed); i++)
        forget(handle_at(&doomed, i));
    return doomed.failed ? CKR_HOST_MEMORY : CKR_OK;
}

static void keep(void *pointer)
{
    (void)pointer;
}

void forget_handles(void)
{
    tdestroy(module.ids, keep);
    tdestroy(module.handles, free_handle);
    module.ids = module.handles = NULL;
}
