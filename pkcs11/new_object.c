#include "pkcs11/new_object.h"

#include "pkcs11/names.h"

const struct meanings OBJECT_MEANINGS = {CKR_ATTRIBUTE_VALUE_INVALID, CKR_TEMPLATE_INCONSISTENT,
                                         CKR_ACTION_PROHIBITED, CKR_OBJECT_HANDLE_INVALID};

CK_RV may_write(const struct session *session, const struct attributes *attributes)
{
    REQUIRE(session->writes || !number_of(attributes, CKA_TOKEN), CKR_SESSION_READ_ONLY);
    REQUIRE(is_visible(session->slot, attributes), CKR_USER_NOT_LOGGED_IN);
    return CKR_OK;
}

CK_RV read_template(const struct session *session, enum occasion occasion,
                    const CK_ATTRIBUTE *template, CK_ULONG count, struct attributes *attributes)
{
    attributes_default(attributes);
    CHECK(attributes_apply(attributes, occasion, template, count));
    if (!is_given(attributes, CKA_PRIVATE) && !number_of(attributes, CKA_TOKEN))
        set_number(attributes, CKA_PRIVATE, session->slot->role == SYMPHONY_USER);
    if (occasion != CREATING)
        REQUIRE(!is_given(attributes, CKA_VALUE) &&
                    bytes_of(attributes, CKA_CHECK_VALUE).length == 0,
                CKR_TEMPLATE_INCONSISTENT);
    if (is_given(attributes, CKA_VALUE_LEN))
        REQUIRE(number_of(attributes, CKA_VALUE_LEN) > 0, CKR_ATTRIBUTE_VALUE_INVALID);
    return may_write(session, attributes);
}

CK_RV make_object(struct session *session, const struct attributes *attributes,
                  const symphony_key_spec *spec, maker *make, const void *how,
                  const struct meanings *meanings, CK_OBJECT_HANDLE *handle)
{
    struct span label = bytes_of(attributes, CKA_LABEL);
    symphony_status status = SYMPHONY_E_EXISTS;
    symphony_key *key = NULL;
    char name[NAME_BYTES];

    for (int attempt = label.length == 0; attempt < 3 && status == SYMPHONY_E_EXISTS; attempt++) {
        name_for_label(name, label, attempt > 0);
        status = make(session->slot->client, name, spec, how, &key);
    }
    CHECK(translate(status, meanings));
    return remember(session->slot, &session->objects, key, handle);
}
