#include "pkcs11/attributes.h"

#include <string.h>

enum form { FLAG, NUMBER, BYTES, DATE, LIST };

enum trait {
    OF_KEY = 1,
    OF_DATA = 2,
    OF_BOTH = OF_KEY | OF_DATA,
    STORED = 4,      /* among the fields that the daemons do not enforce */
    OURS = 8,        /* no template may give it */
    IN_COPY = 16,    /* C_CopyObject may change it */
    CHANGES = 32,    /* so may C_SetAttributeValue */
    ONLY_UP = 64,    /* but not from true to false */
    ONLY_DOWN = 128, /* or not from false to true */
    NEVER_SET = 256, /* it can only be false or empty */
    WRITE_ONLY = 512,
    USAGE = OF_KEY | CHANGES | ONLY_DOWN,
};

static const struct row {
    CK_ATTRIBUTE_TYPE type;
    enum form form;
    unsigned traits;
    CK_ULONG usual;
} ROWS[] = {
    {CKA_CLASS, NUMBER, OF_BOTH, CKO_SECRET_KEY},
    {CKA_TOKEN, FLAG, OF_BOTH | IN_COPY},
    {CKA_PRIVATE, FLAG, OF_BOTH | STORED | IN_COPY, true},
    {CKA_MODIFIABLE, FLAG, OF_BOTH | STORED | IN_COPY | ONLY_DOWN, true},
    {CKA_COPYABLE, FLAG, OF_BOTH | STORED | CHANGES | ONLY_DOWN, true},
    {CKA_DESTROYABLE, FLAG, OF_BOTH | STORED | CHANGES | ONLY_DOWN, true},
    {CKA_LABEL, BYTES, OF_BOTH | STORED | CHANGES},
    {CKA_UNIQUE_ID, BYTES, OF_BOTH | OURS},
    {CKA_VALUE, BYTES, OF_BOTH | CHANGES},
    {CKA_APPLICATION, BYTES, OF_DATA | STORED | CHANGES},
    {CKA_OBJECT_ID, BYTES, OF_DATA | STORED | CHANGES},
    {CKA_KEY_TYPE, NUMBER, OF_KEY | STORED, CKK_GENERIC_SECRET},
    {CKA_VALUE_LEN, NUMBER, OF_KEY},
    {CKA_ID, BYTES, OF_KEY | STORED | CHANGES},
    {CKA_START_DATE, DATE, OF_KEY | STORED | CHANGES},
    {CKA_END_DATE, DATE, OF_KEY | STORED | CHANGES},
    {CKA_ENCRYPT, FLAG, USAGE, true},
    {CKA_DECRYPT, FLAG, USAGE, true},
    {CKA_SIGN, FLAG, USAGE, true},
    {CKA_VERIFY, FLAG, USAGE, true},
    {CKA_WRAP, FLAG, USAGE, true},
    {CKA_UNWRAP, FLAG, USAGE, true},
    {CKA_DERIVE, FLAG, USAGE},
    {CKA_EXTRACTABLE, FLAG, OF_KEY | CHANGES | ONLY_DOWN},
    {CKA_SENSITIVE, FLAG, OF_KEY | STORED | CHANGES | ONLY_UP, true},
    {CKA_WRAP_WITH_TRUSTED, FLAG, OF_KEY | STORED | CHANGES | ONLY_UP},
    {CKA_ALLOWED_MECHANISMS, LIST, OF_KEY | STORED},
    {CKA_LOCAL, FLAG, OF_KEY | STORED | OURS},
    {CKA_ALWAYS_SENSITIVE, FLAG, OF_KEY | STORED | OURS},
    {CKA_NEVER_EXTRACTABLE, FLAG, OF_KEY | STORED | OURS},
    {CKA_KEY_GEN_MECHANISM, NUMBER, OF_KEY | STORED | OURS, CK_UNAVAILABLE_INFORMATION},
    {CKA_CHECK_VALUE, BYTES, OF_KEY | WRITE_ONLY},
    {CKA_TRUSTED, FLAG, OF_KEY | NEVER_SET},
    {CKA_SIGN_RECOVER, FLAG, OF_KEY | NEVER_SET | WRITE_ONLY},
    {CKA_VERIFY_RECOVER, FLAG, OF_KEY | NEVER_SET | WRITE_ONLY},
    {CKA_WRAP_TEMPLATE, BYTES, OF_KEY | NEVER_SET},
    {CKA_UNWRAP_TEMPLATE, BYTES, OF_KEY | NEVER_SET},
    {CKA_DERIVE_TEMPLATE, BYTES, OF_KEY | NEVER_SET},
};

_Static_assert(COUNT_OF(ROWS) < MAX_ATTRIBUTES, "an unknown type has the place after the last row");

static size_t place_of(CK_ATTRIBUTE_TYPE type)
{
    size_t place = 0;

    while (place < COUNT_OF(ROWS) && ROWS[place].type != type)
        place++;
    return place;
}

CK_ULONG number_of(const struct attributes *attributes, CK_ATTRIBUTE_TYPE type)
{
    return attributes->numbers[place_of(type)];
}

struct span bytes_of(const struct attributes *attributes, CK_ATTRIBUTE_TYPE type)
{
    return attributes->bytes[place_of(type)];
}

bool is_given(const struct attributes *attributes, CK_ATTRIBUTE_TYPE type)
{
    return attributes->given[place_of(type)];
}

void set_number(struct attributes *attributes, CK_ATTRIBUTE_TYPE type, CK_ULONG number)
{
    attributes->numbers[place_of(type)] = number;
}

void set_bytes(struct attributes *attributes, CK_ATTRIBUTE_TYPE type, struct span bytes)
{
    attributes->bytes[place_of(type)] = bytes;
}

void attributes_default(struct attributes *attributes)
{
    *attributes = (struct attributes){0};
    for (size_t place = 0; place < COUNT_OF(ROWS); place++)
        attributes->numbers[place] = ROWS[place].usual;
}

static bool is_data(const struct attributes *attributes)
{
    return number_of(attributes, CKA_CLASS) == CKO_DATA;
}

/* A class that is neither has only what all objects have. */
static bool has(const struct attributes *attributes, size_t place)
{
    bool is_key = number_of(attributes, CKA_CLASS) == CKO_SECRET_KEY;
    unsigned needed = is_key ? OF_KEY : is_data(attributes) ? OF_DATA : OF_BOTH;

    return place < COUNT_OF(ROWS) && (ROWS[place].traits & needed) == needed;
}

/* A value has a number or bytes, and zero for the other. */
static CK_RV read_value(enum form form, const CK_ATTRIBUTE *given, CK_ULONG *number,
                        struct span *bytes)
{
    size_t length = given->ulValueLen;

    REQUIRE(length <= (given->pValue ? SYMPHONY_MAX_KEY_BYTES : 0), CKR_ATTRIBUTE_VALUE_INVALID);
    if (form == FLAG || form == NUMBER) {
        REQUIRE(length == (form == FLAG ? sizeof(CK_BBOOL) : sizeof *number),
                CKR_ATTRIBUTE_VALUE_INVALID);
        memcpy(number, given->pValue, length);
        *number = form == FLAG ? *number != 0 : *number;
        return CKR_OK;
    }
    REQUIRE(form != DATE || length == 0 || length == sizeof(CK_DATE), CKR_ATTRIBUTE_VALUE_INVALID);
    REQUIRE(form != LIST || length % sizeof(CK_MECHANISM_TYPE) == 0, CKR_ATTRIBUTE_VALUE_INVALID);
    *bytes = (struct span){given->pValue, length};
    return CKR_OK;
}

static bool may_change(const struct attributes *attributes, size_t place, enum occasion occasion,
                       CK_ULONG number)
{
    unsigned traits = ROWS[place].traits;

    if (ROWS[place].type == CKA_VALUE)
        return is_data(attributes) && occasion == SETTING;
    if (ROWS[place].form == FLAG && number == attributes->numbers[place])
        return true;
    return (traits & (occasion == COPYING ? IN_COPY | CHANGES : CHANGES)) &&
           !(traits & (number ? ONLY_DOWN : ONLY_UP));
}

static CK_RV apply_one(struct attributes *attributes, enum occasion occasion,
                       const CK_ATTRIBUTE *given)
{
    size_t place = place_of(given->type);
    struct span bytes = {0};
    CK_ULONG number = 0;

    REQUIRE(has(attributes, place), CKR_ATTRIBUTE_TYPE_INVALID);
    REQUIRE(!(ROWS[place].traits & OURS), CKR_ATTRIBUTE_READ_ONLY);
    CHECK(read_value(ROWS[place].form, given, &number, &bytes));

    bool same = number == attributes->numbers[place] && span_equal(bytes, attributes->bytes[place]);
    REQUIRE(same || !attributes->given[place], CKR_TEMPLATE_INCONSISTENT);
    REQUIRE(same || !(ROWS[place].traits & NEVER_SET),
            number ? CKR_ATTRIBUTE_READ_ONLY : CKR_ATTRIBUTE_VALUE_INVALID);
    REQUIRE(occasion < COPYING || (same && occasion == COPYING) ||
                may_change(attributes, place, occasion, number),
            CKR_ATTRIBUTE_READ_ONLY);
    attributes->numbers[place] = number;
    attributes->bytes[place] = bytes;
    attributes->given[place] = true;
    return CKR_OK;
}

CK_RV attributes_apply(struct attributes *attributes, enum occasion occasion,
                       const CK_ATTRIBUTE *template, CK_ULONG count)
{
    REQUIRE(count <= (template ? MAX_TEMPLATE : 0), CKR_ARGUMENTS_BAD);

    /* The class says which others there are. */
    for (CK_ULONG i = 0; i < count; i++)
        if (template[i].type == CKA_CLASS)
            CHECK(apply_one(attributes, occasion, &template[i]));
    if (number_of(attributes, CKA_CLASS) != CKO_SECRET_KEY &&
        (!is_data(attributes) || (occasion > CREATING && occasion < COPYING)))
        return occasion == CREATING ? CKR_ATTRIBUTE_VALUE_INVALID : CKR_TEMPLATE_INCONSISTENT;
    for (CK_ULONG i = 0; i < count; i++)
        CHECK(apply_one(attributes, occasion, &template[i]));
    return CKR_OK;
}

/* A flag is the first byte of its number, on the little-endian processors that Symphony runs on. */
static struct span value_at(const struct attributes *attributes, size_t place)
{
    const uint8_t *number = (const uint8_t *)&attributes->numbers[place];

    if (ROWS[place].form > NUMBER)
        return attributes->bytes[place];
    return (struct span){number, ROWS[place].form == FLAG ? sizeof(CK_BBOOL) : sizeof(CK_ULONG)};
}

bool attribute_value(const struct attributes *attributes, CK_ATTRIBUTE_TYPE type,
                     struct span *value)
{
    size_t place = place_of(type);

    if (!has(attributes, place) || (ROWS[place].traits & WRITE_ONLY))
        return false;
    *value = value_at(attributes, place);
    return true;
}

void put_attributes(struct buffer *buffer, const struct attributes *attributes)
{
    put_u8(buffer, ATTRIBUTE_FIELDS_VERSION);
    for (size_t place = 0; place < COUNT_OF(ROWS); place++) {
        if (has(attributes, place) && (ROWS[place].traits & STORED)) {
            put_u32(buffer, (uint32_t)ROWS[place].type);
            put_blob(buffer, value_at(attributes, place));
        }
    }
}

/* Bytes of another front end, and types of a later release, leave the defaults as they are. */
void get_attributes(struct span stored, struct attributes *attributes)
{
    struct reader reader = reader_of(stored);

    for (bool ours = get_u8(&reader) == ATTRIBUTE_FIELDS_VERSION; ours && reader.rest.length > 0;) {
        size_t place = place_of(get_u32(&reader));
        struct span value = get_blob(&reader), bytes = {0};
        CK_ULONG number = 0;

        ours = !reader.failed;
        if (ours && has(attributes, place) && (ROWS[place].traits & STORED) &&
            read_value(ROWS[place].form, &(CK_ATTRIBUTE){0, (void *)value.bytes, value.length},
                       &number, &bytes) == CKR_OK) {
            attributes->numbers[place] = number;
            attributes->bytes[place] = bytes;
        }
    }
}
