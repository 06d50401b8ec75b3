/* Copying and changing keys. */
#include "client/key.h"

static symphony_status read_change(struct object *changed, const symphony_key *key,
                                   const symphony_key_spec *theirs)
{
    symphony_key_spec spec;

    TRY(key_is_in_cluster(key));
    TRY(read_sized(&spec, sizeof spec, theirs, "symphony_key_spec"));
    spec.type = key->info.type;
    TRY(apply_spec(changed, &spec));
    changed->rules.bytes = key->object.rules.bytes;
    return SYMPHONY_OK;
}

static void put_change(struct buffer *header, const struct object *changed)
{
    put_rules(header, &changed->rules);
    put_blob(header, (struct span){changed->attributes, changed->attribute_bytes});
}

symphony_status symphony_key_copy(symphony_client *client, const symphony_key *key,
                                  const char *name, const symphony_key_spec *spec,
                                  symphony_key **copy)
{
    struct buffer header = {0};
    struct object changed;

    if (copy)
        *copy = NULL;
    NEEDS(client && key && name);
    TRY(name_check("key", name));
    TRY(read_change(&changed, key, spec));
    put_u8(&header, OPERATION_COPY);
    put_bytes(&header, key->object.id, ID_BYTES);
    put_text(&header, name);
    put_change(&header, &changed);
    return call_for_key(client, &header, (struct span){0}, copy);
}

symphony_status symphony_key_update(symphony_client *client, const symphony_key *key,
                                    const symphony_key_spec *spec, const void *data,
                                    size_t data_bytes, symphony_key **updated)
{
    struct buffer header = {0};
    struct object changed;

    if (updated)
        *updated = NULL;
    NEEDS(client && key);
    NEEDS(data_bytes <= (data ? SYMPHONY_MAX_KEY_BYTES : 0));
    TRY(read_change(&changed, key, spec));
    put_u8(&header, OPERATION_UPDATE);
    put_bytes(&header, key->object.id, ID_BYTES);
    put_change(&header, &changed);
    put_u8(&header, data != NULL);
    put_blob(&header, (struct span){key->object.attributes, key->object.attribute_bytes});
    return call_for_key(client, &header, (struct span){data, data_bytes}, updated);
}
