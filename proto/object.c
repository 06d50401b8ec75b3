#include "proto/object.h"

#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-:@+"

void put_object(struct buffer *buffer, const struct object *object)
{
    put_bytes(buffer, object->id, ID_BYTES);
    put_bytes(buffer, object->run, ID_BYTES);
    put_text(buffer, object->token);
    put_text(buffer, object->name);
    put_u8(buffer, (uint8_t)object->object_class);
    put_u32(buffer, object->flags);
    put_u8(buffer, (uint8_t)object->type);
    put_u16(buffer, object->value_bytes);
    put_u16(buffer, object->min_tag_bytes);
    put_u32(buffer, object->usages);
    put_u64(buffer, object->mechanisms);
    put_blob(buffer, (struct span){object->attributes, object->attribute_bytes});
}

void get_object(struct reader *reader, struct object *object)
{
    get_bytes(reader, object->id, ID_BYTES);
    get_bytes(reader, object->run, ID_BYTES);
    get_text(reader, object->token, sizeof object->token);
    get_text(reader, object->name, sizeof object->name);
    object->object_class = get_u8(reader);
    object->flags = get_u32(reader);
    object->type = get_u8(reader);
    object->value_bytes = get_u16(reader);
    object->min_tag_bytes = get_u16(reader);
    object->usages = get_u32(reader);
    object->mechanisms = get_u64(reader);

    struct span attributes = get_blob(reader);
    if (attributes.length > MAX_ATTRIBUTE_BYTES)
        reader->failed = true;
    object->attribute_bytes = reader->failed ? 0 : attributes.length;
    memcpy(object->attributes, attributes.bytes, object->attribute_bytes);
}

symphony_status name_check(const char *what, const char *name)
{
    size_t length = strlen(name);

    if (length == 0 || length > SYMPHONY_MAX_NAME || name[0] == '-' ||
        strspn(name, NAME_CHARACTERS) != length)
        return fail(SYMPHONY_E_USAGE,
                    "a %s name has 1 to %d ASCII letters, digits or . _ - : @ + and does not "
                    "start with -",
                    what, SYMPHONY_MAX_NAME);
    return SYMPHONY_OK;
}

static symphony_status type_check(const struct object *object, const struct mechanism *mechanism)
{
    if (!mechanism_takes(mechanism, object->type))
        return fail(SYMPHONY_E_USAGE, "key '%s' is of type %s, which %s does not take",
                    object->name, name_of(KEY_TYPE_NAMES, object->type), mechanism->name);
    return SYMPHONY_OK;
}

symphony_status object_check(const struct object *object)
{
    const char *type = name_of(KEY_TYPE_NAMES, object->type);
    size_t bytes = key_type_bytes(object->type);

    TRY(name_check("token", object->token));
    TRY(name_check("key", object->name));
    if (!type)
        return fail(SYMPHONY_E_USAGE, "unknown key type %u", object->type);
    if (bytes != 0 && object->value_bytes != bytes)
        return fail(SYMPHONY_E_USAGE, "an %s key has %zu bytes, not %u", type, bytes,
                    object->value_bytes);
    if (object->value_bytes == 0 || object->value_bytes > SYMPHONY_MAX_KEY_BYTES)
        return fail(SYMPHONY_E_USAGE, "a key has 1 to %d bytes", SYMPHONY_MAX_KEY_BYTES);
    if (object->object_class != OBJECT_KEY || (object->flags & ~(uint32_t)OBJECT_IMPORTED) != 0 ||
        object->usages == 0 || (object->usages & ~(uint32_t)ORDINARY_USAGES) != 0)
        return fail(SYMPHONY_E_USAGE,
                    "the key's class, flags or usages are unknown to this release");

    for (unsigned id = 0; id < 64; id++) {
        if ((object->mechanisms & SYMPHONY_MECHANISM_BIT(id)) == 0)
            continue;
        const struct mechanism *mechanism = mechanism_find(id);
        if (!mechanism)
            return fail(SYMPHONY_E_USAGE, "unknown mechanism %u", id);
        TRY(type_check(object, mechanism));
        if ((mechanism->usages & object->usages) == 0)
            return fail(SYMPHONY_E_USAGE, "%s serves none of the usages that the key would allow",
                        mechanism->name);
    }
    return SYMPHONY_OK;
}

symphony_status object_permits(const struct object *object, const struct mechanism *mechanism,
                               symphony_usage usage)
{
    TRY(type_check(object, mechanism));
    if (object->mechanisms != 0 && !(object->mechanisms & SYMPHONY_MECHANISM_BIT(mechanism->id)))
        return fail(SYMPHONY_E_DENIED, "key '%s' does not allow the mechanism %s", object->name,
                    mechanism->name);
    if (!(object->usages & usage))
        return fail(SYMPHONY_E_DENIED, "key '%s' does not allow the usage %s", object->name,
                    name_of(USAGE_NAMES, usage));
    return SYMPHONY_OK;
}
