/* What all ways of making an object have in common: its template, its name and its handle. */
#ifndef PKCS11_NEW_OBJECT_H
#define PKCS11_NEW_OBJECT_H

#include "pkcs11/rules.h"
#include "pkcs11/session.h"

extern const struct meanings OBJECT_MEANINGS;

/* One way of having the daemons make a key. */
typedef symphony_status maker(symphony_client *client, const char *name,
                              const symphony_key_spec *spec, const void *how, symphony_key **key);

/* Reads the template of a new object, and sees that the session may make such a one. */
CK_RV read_template(const struct session *session, enum occasion occasion,
                    const CK_ATTRIBUTE *template, CK_ULONG count, struct attributes *attributes);
CK_RV may_write(const struct session *session, const struct attributes *attributes);

/* Names it after its label, with a random end if that name is taken. */
CK_RV make_object(struct session *session, const struct attributes *attributes,
                  const symphony_key_spec *spec, maker *make, const void *how,
                  const struct meanings *meanings, CK_OBJECT_HANDLE *handle);

#endif
