/*
 * The attributes of secret keys and data objects. Those that the daemons enforce are a key's rules.
 * The others are kept with the key as fields that they only index: see docs/formats.md.
 */
#ifndef PKCS11_ATTRIBUTES_H
#define PKCS11_ATTRIBUTES_H

#include "pkcs11/module.h"

#define MAX_ATTRIBUTES 48
#define MAX_TEMPLATE 4096

/* What a template is for. */
enum occasion { CREATING, GENERATING, DERIVING, UNWRAPPING, COPYING, SETTING };

/* By the rows of the table in attributes.c. It does not own the bytes. */
struct attributes {
    CK_ULONG numbers[MAX_ATTRIBUTES];
    struct span bytes[MAX_ATTRIBUTES];
    bool given[MAX_ATTRIBUTES];
    char unique_id[2 * ID_BYTES + 1];
};

/* A flag is the number 0 or 1. */
CK_ULONG number_of(const struct attributes *attributes, CK_ATTRIBUTE_TYPE type);
struct span bytes_of(const struct attributes *attributes, CK_ATTRIBUTE_TYPE type);
bool is_given(const struct attributes *attributes, CK_ATTRIBUTE_TYPE type);
void set_number(struct attributes *attributes, CK_ATTRIBUTE_TYPE type, CK_ULONG number);
void set_bytes(struct attributes *attributes, CK_ATTRIBUTE_TYPE type, struct span bytes);

/* Those of an object for which nothing is said. */
void attributes_default(struct attributes *attributes);

/* Takes a template in, as far as the occasion allows. */
CK_RV attributes_apply(struct attributes *attributes, enum occasion occasion,
                       const CK_ATTRIBUTE *template, CK_ULONG count);

/* The value as the standard writes it. False if the object has no such attribute. */
bool attribute_value(const struct attributes *attributes, CK_ATTRIBUTE_TYPE type,
                     struct span *value);

void put_attributes(struct buffer *buffer, const struct attributes *attributes);
void get_attributes(struct span stored, struct attributes *attributes);

#endif
