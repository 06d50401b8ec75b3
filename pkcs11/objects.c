/* Creating, copying, changing, reading and destroying objects. */
#include <string.h>

#include "pkcs11/new_object.h"

static symphony_status import(symphony_client *client, const char *name,
                              const symphony_key_spec *spec, const void *how, symphony_key **key)
{
    const struct span *value = how;

    return symphony_key_import(client, name, spec,
                               value->length > 0 ? (const void *)value->bytes : "", value->length,
                               key);
}

CK_RV C_CreateObject(CK_SESSION_HANDLE handle, CK_ATTRIBUTE *template, CK_ULONG count,
                     CK_OBJECT_HANDLE *object)
{
    IN_SESSION(handle);
    AT_END(spec_free) struct spec spec = {0};
    struct attributes attributes;

    REQUIRE(object, CKR_ARGUMENTS_BAD);
    CHECK(read_template(session, CREATING, template, count, &attributes));
    REQUIRE(is_given(&attributes, CKA_CLASS), CKR_TEMPLATE_INCOMPLETE);

    struct span value = bytes_of(&attributes, CKA_VALUE),
                check = bytes_of(&attributes, CKA_CHECK_VALUE);
    if (number_of(&attributes, CKA_CLASS) == CKO_SECRET_KEY) {
        REQUIRE(is_given(&attributes, CKA_KEY_TYPE) && is_given(&attributes, CKA_VALUE),
                CKR_TEMPLATE_INCOMPLETE);
        REQUIRE(value.length > 0, CKR_ATTRIBUTE_VALUE_INVALID);
        REQUIRE(!is_given(&attributes, CKA_VALUE_LEN) ||
                    number_of(&attributes, CKA_VALUE_LEN) == value.length,
                CKR_TEMPLATE_INCONSISTENT);
    }
    REQUIRE(check.length == 0 || check.length == SYMPHONY_CHECK_BYTES, CKR_ATTRIBUTE_VALUE_INVALID);
    CHECK(spec_of_attributes(&spec, &attributes, value.length, NULL));

    /* The standard's check value of a secret is from SHA-1, which the cluster does not offer. */
    if (check.length > 0 && number_of(&attributes, CKA_KEY_TYPE) == CKK_AES)
        spec.key.check = check.bytes;
    return make_object(session, &attributes, &spec.key, import, &value, &OBJECT_MEANINGS, object);
}

static symphony_status copy(symphony_client *client, const char *name,
                            const symphony_key_spec *spec, const void *how, symphony_key **key)
{
    return symphony_key_copy(client, how, name, spec, key);
}

CK_RV C_CopyObject(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE object, CK_ATTRIBUTE *template,
                   CK_ULONG count, CK_OBJECT_HANDLE *new_object)
{
    IN_SESSION(handle);
    HELD *view = view_of(session->slot, object);
    AT_END(spec_free) struct spec spec = {0};

    REQUIRE(new_object, CKR_ARGUMENTS_BAD);
    REQUIRE(view, CKR_OBJECT_HANDLE_INVALID);
    REQUIRE(number_of(&view->attributes, CKA_COPYABLE), CKR_ACTION_PROHIBITED);

    struct attributes attributes = view->attributes;
    CHECK(attributes_apply(&attributes, COPYING, template, count));
    CHECK(may_write(session, &attributes));
    CHECK(spec_of_attributes(&spec, &attributes, view->info->bytes, view->info));
    return make_object(session, &attributes, &spec.key, copy, view->key, &OBJECT_MEANINGS,
                       new_object);
}

/* Another process may have changed a token object since, and that must not be undone. */
static CK_RV look_again(struct slot *slot, CK_OBJECT_HANDLE object)
{
    HELD *view = view_of(slot, object);
    symphony_key *key = NULL;

    REQUIRE(view, CKR_OBJECT_HANDLE_INVALID);
    if (!number_of(&view->attributes, CKA_TOKEN))
        return CKR_OK;
    CHECK(translate(symphony_key_open(slot->client, view->info->name, &key), &OBJECT_MEANINGS));
    if (memcmp(symphony_key_get_info(key)->id, view->info->id, ID_BYTES) == 0)
        return remember(slot, NULL, key, &object);
    symphony_key_free(key);
    return CKR_OBJECT_HANDLE_INVALID;
}

/* Sets `overtaken` if another session changed the object between our look and our change. */
static CK_RV try_to_set(struct session *session, CK_OBJECT_HANDLE object, CK_ATTRIBUTE *template,
                        CK_ULONG count, bool *overtaken)
{
    *overtaken = false;
    CHECK(look_again(session->slot, object));

    HELD *view = view_of(session->slot, object);
    AT_END(spec_free) struct spec spec = {0};
    symphony_key *updated = NULL;

    REQUIRE(view, CKR_OBJECT_HANDLE_INVALID);
    CHECK(may_write(session, &view->attributes));
    REQUIRE(number_of(&view->attributes, CKA_MODIFIABLE), CKR_ACTION_PROHIBITED);

    struct attributes attributes = view->attributes;
    CHECK(attributes_apply(&attributes, SETTING, template, count));
    CHECK(spec_of_attributes(&spec, &attributes, view->info->bytes, view->info));

    struct span data = bytes_of(&attributes, CKA_VALUE);
    if (is_given(&attributes, CKA_VALUE) && data.length == 0)
        data = span_of_text("");
    symphony_status status = symphony_key_update(session->slot->client, view->key, &spec.key,
                                                 data.bytes, data.length, &updated);
    *overtaken = status == SYMPHONY_E_MISMATCH;
    CHECK(translate(status, &OBJECT_MEANINGS));
    return remember(session->slot, &session->objects, updated, &object);
}

CK_RV C_SetAttributeValue(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE object, CK_ATTRIBUTE *template,
                          CK_ULONG count)
{
    enum { MOST_TRIES = 64 };
    IN_SESSION(handle);
    CK_RV rv = CKR_OK;
    bool overtaken = true;

    for (unsigned tries = 0; overtaken && tries < MOST_TRIES; tries++)
        rv = try_to_set(session, object, template, count, &overtaken);
    return rv;
}

CK_RV C_DestroyObject(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE object)
{
    IN_SESSION(handle);
    HELD *view = view_of(session->slot, object);

    REQUIRE(view, CKR_OBJECT_HANDLE_INVALID);
    CHECK(may_write(session, &view->attributes));
    REQUIRE(number_of(&view->attributes, CKA_DESTROYABLE), CKR_ACTION_PROHIBITED);

    symphony_status status = symphony_key_delete(session->slot->client, view->key);
    if (status == SYMPHONY_OK || status == SYMPHONY_E_NO_KEY)
        forget(object);
    return translate(status, &OBJECT_MEANINGS);
}

CK_RV C_GetObjectSize(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE object, CK_ULONG *size)
{
    IN_SESSION(handle);
    HELD *view = view_of(session->slot, object);

    REQUIRE(size, CKR_ARGUMENTS_BAD);
    REQUIRE(view, CKR_OBJECT_HANDLE_INVALID);
    *size = view->info->bytes + view->info->attribute_bytes;
    return CKR_OK;
}

static CK_RV answer(const struct slot *slot, const struct view *view, CK_ATTRIBUTE *asked)
{
    struct span value;
    CK_RV rv = CKR_OK;

    if (asked->type == CKA_VALUE) {
        REQUIRE(shows_value(view), CKR_ATTRIBUTE_SENSITIVE);
        return has_room(asked->pValue, &asked->ulValueLen, view->info->bytes, &rv)
                   ? read_value_of(slot, view, asked->pValue)
                   : rv;
    }
    REQUIRE(attribute_value(&view->attributes, asked->type, &value), CKR_ATTRIBUTE_TYPE_INVALID);
    if (has_room(asked->pValue, &asked->ulValueLen, value.length, &rv) && value.length > 0)
        memcpy(asked->pValue, value.bytes, value.length);
    return rv;
}

/* Every attribute is answered, even after one that cannot be. */
CK_RV C_GetAttributeValue(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE object, CK_ATTRIBUTE *template,
                          CK_ULONG count)
{
    IN_SESSION(handle);
    HELD *view = view_of(session->slot, object);
    CK_RV outcome = CKR_OK;

    REQUIRE(count <= (template ? MAX_TEMPLATE : 0), CKR_ARGUMENTS_BAD);
    REQUIRE(view, CKR_OBJECT_HANDLE_INVALID);
    for (CK_ULONG i = 0; i < count; i++) {
        CK_RV rv = answer(session->slot, view, &template[i]);

        if (rv != CKR_OK) {
            template[i].ulValueLen = CK_UNAVAILABLE_INFORMATION;
            outcome = outcome == CKR_DEVICE_ERROR ? outcome : rv;
        }
    }
    return outcome;
}
