/* Searching. The daemons list the candidates, and the whole template is matched here. */
#include <sodium.h>

#include "pkcs11/new_object.h"

struct listing {
    struct slot *slot;
    struct buffer *handles;
    CK_RV rv;
};

static int note_key(void *context, const symphony_key_info *info)
{
    struct listing *listing = context;
    CK_OBJECT_HANDLE handle = CK_INVALID_HANDLE;
    symphony_key *key = NULL;

    if (info->components > 0 || !is_known_type(info->type))
        return 0;
    listing->rv = translate(symphony_key_keep(info, &key), &OBJECT_MEANINGS);
    if (listing->rv == CKR_OK)
        listing->rv = remember(listing->slot, NULL, key, &handle);
    put_bytes(listing->handles, &handle, sizeof handle);
    return listing->rv != CKR_OK;
}

/* Those with the template's id or label, if it has one that an object can have. Otherwise all. */
static symphony_status list_candidates(struct listing *listing, const CK_ATTRIBUTE *template,
                                       CK_ULONG count)
{
    const CK_ATTRIBUTE *best = NULL;

    for (const CK_ATTRIBUTE *given = template; count > 0; given++, count--)
        if ((given->type == CKA_ID || (given->type == CKA_LABEL && !best)) &&
            given->ulValueLen > 0 && given->ulValueLen <= SYMPHONY_MAX_ATTRIBUTE_BYTES)
            best = given;
    if (!best)
        return symphony_key_list(listing->slot->client, note_key, listing);
    return symphony_key_search(listing->slot->client,
                               best->type == CKA_ID ? SYMPHONY_TERM_ALIAS : SYMPHONY_TERM_LABEL,
                               best->pValue, best->ulValueLen, note_key, listing);
}

/* What needs a login is not there without one. */
static CK_RV list_token_objects(struct slot *slot, const CK_ATTRIBUTE *template, CK_ULONG count,
                                struct buffer *handles)
{
    static const struct meanings meanings = {CKR_GENERAL_ERROR, CKR_GENERAL_ERROR,
                                             CKR_FUNCTION_REJECTED, CKR_GENERAL_ERROR};
    struct listing listing = {slot, handles};
    symphony_status status = list_candidates(&listing, template, count);

    CHECK(listing.rv);
    return status == SYMPHONY_E_LOGIN && slot->role != SYMPHONY_USER ? CKR_OK
                                                                     : translate(status, &meanings);
}

static bool matches_locally(const struct view *view, const CK_ATTRIBUTE *wanted)
{
    struct span value;

    if (wanted->type == CKA_VALUE)
        return shows_value(view) && wanted->ulValueLen == view->info->bytes;
    return attribute_value(&view->attributes, wanted->type, &value) &&
           span_equal(value, (struct span){wanted->pValue, wanted->ulValueLen});
}

static CK_RV match(const struct slot *slot, const struct view *view, const CK_ATTRIBUTE *template,
                   CK_ULONG count, bool *matches)
{
    *matches = view != NULL;
    for (CK_ULONG i = 0; i < count && *matches; i++)
        *matches = matches_locally(view, &template[i]);
    for (CK_ULONG i = 0; i < count && *matches; i++) {
        uint8_t value[SYMPHONY_MAX_KEY_BYTES];

        if (template[i].type != CKA_VALUE || view->info->bytes == 0)
            continue;

        CK_RV rv = read_value_of(slot, view, value);
        *matches = rv == CKR_OK && sodium_memcmp(value, template[i].pValue, view->info->bytes) == 0;
        sodium_memzero(value, sizeof value);
        REQUIRE(rv != CKR_DEVICE_ERROR, rv);
    }
    return CKR_OK;
}

CK_RV C_FindObjectsInit(CK_SESSION_HANDLE handle, CK_ATTRIBUTE *template, CK_ULONG count)
{
    IN_SESSION(handle);
    AT_END(buffer_free) struct buffer all = {0};

    REQUIRE(!session->finding, CKR_OPERATION_ACTIVE);
    REQUIRE(count <= (template ? MAX_TEMPLATE : 0), CKR_ARGUMENTS_BAD);
    for (CK_ULONG i = 0; i < count; i++)
        REQUIRE(template[i].pValue || template[i].ulValueLen == 0, CKR_ATTRIBUTE_VALUE_INVALID);
    CHECK(list_token_objects(session->slot, template, count, &all));
    list_session_objects(session->slot, &all);

    buffer_clear(&session->found);
    session->given_out = 0;
    for (size_t i = 0; i < handle_count(&all); i++) {
        HELD *view = view_of(session->slot, handle_at(&all, i));
        bool matches = false;

        CHECK(match(session->slot, view, template, count, &matches));
        if (matches)
            put_bytes(&session->found, &(CK_OBJECT_HANDLE){handle_at(&all, i)},
                      sizeof(CK_OBJECT_HANDLE));
    }
    REQUIRE(!all.failed && !session->found.failed, CKR_HOST_MEMORY);
    session->finding = true;
    return CKR_OK;
}

CK_RV C_FindObjects(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE *objects, CK_ULONG most,
                    CK_ULONG *count)
{
    IN_SESSION(handle);

    REQUIRE(session->finding, CKR_OPERATION_NOT_INITIALIZED);
    REQUIRE(objects && count, CKR_ARGUMENTS_BAD);
    *count = min_size(most, handle_count(&session->found) - session->given_out);
    for (size_t i = 0; i < *count; i++)
        objects[i] = handle_at(&session->found, session->given_out++);
    return CKR_OK;
}

CK_RV C_FindObjectsFinal(CK_SESSION_HANDLE handle)
{
    IN_SESSION(handle);

    REQUIRE(session->finding, CKR_OPERATION_NOT_INITIALIZED);
    session->finding = false;
    return CKR_OK;
}
