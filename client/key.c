/* Making, finding, listing and deleting keys. */
#include <stdlib.h>
#include <string.h>

#include "client/call.h"

#define DEFAULT_SECRET_BYTES 32

static void describe(symphony_key *key)
{
    const struct object *object = &key->object;

    key->info = (symphony_key_info){
        .name = object->name,
        .token = object->token,
        .type = object->type,
        .usages = object->usages,
        .mechanisms = object->mechanisms,
        .bytes = object->value_bytes,
        .imported = (object->flags & OBJECT_IMPORTED) != 0,
    };
    memcpy(key->info.id, object->id, ID_BYTES);
}

static symphony_status make_handle(const struct result *result, symphony_key **key)
{
    struct reader reader;
    struct object object;

    TRY(result_public(result, &reader));
    get_object(&reader, &object);
    if (!reader_done(&reader))
        return malformed_result();
    if (!key)
        return SYMPHONY_OK;
    if (!(*key = malloc(sizeof **key)))
        return out_of_memory();
    (*key)->object = object;
    describe(*key);
    return SYMPHONY_OK;
}

/* Sends a request whose result is an object. */
static symphony_status call_for_key(symphony_client *client, struct buffer *header,
                                    struct span input, symphony_key **key)
{
    struct result result = {0};

    symphony_status status = call_once(client, header, input, &result);
    if (status == SYMPHONY_OK)
        status = make_handle(&result, key);
    result_free(&result);
    return status;
}

/* `value.bytes` is NULL for a key that is to be generated. */
static symphony_status make_key(symphony_client *client, const char *name,
                                const symphony_key_spec *their_spec, struct span value,
                                symphony_key **key)
{
    symphony_key_spec spec;
    struct buffer header = {0};

    if (key)
        *key = NULL;
    TRY(read_sized(&spec, sizeof spec, their_spec, "symphony_key_spec"));
    TRY(name_check("key", name));
    if (value.bytes && spec.bytes != 0 && spec.bytes != value.length)
        return fail(SYMPHONY_E_USAGE, "the key has %zu bytes, not %zu", value.length, spec.bytes);

    size_t usual = key_type_bytes(spec.type) ? key_type_bytes(spec.type) : DEFAULT_SECRET_BYTES;
    size_t bytes = value.bytes ? value.length : spec.bytes ? spec.bytes : usual;
    struct object object = {
        .object_class = OBJECT_KEY,
        .flags = value.bytes ? OBJECT_IMPORTED : 0,
        .type = spec.type,
        .value_bytes = (uint16_t)min_size(bytes, UINT16_MAX),
        .usages = spec.usages ? spec.usages : ORDINARY_USAGES,
        .mechanisms = spec.mechanisms,
    };
    memcpy(object.token, client->token, sizeof object.token);
    memcpy(object.name, name, strlen(name) + 1);
    TRY(object_check(&object));

    put_u8(&header, OPERATION_CREATE);
    put_object(&header, &object);
    return call_for_key(client, &header, value, key);
}

symphony_status symphony_key_create(symphony_client *client, const char *name,
                                    const symphony_key_spec *spec, symphony_key **key)
{
    NEEDS(client);
    NEEDS(name);
    return make_key(client, name, spec, (struct span){0}, key);
}

symphony_status symphony_key_import(symphony_client *client, const char *name,
                                    const symphony_key_spec *spec, const void *value, size_t bytes,
                                    symphony_key **key)
{
    NEEDS(client);
    NEEDS(name);
    NEEDS(value);
    return make_key(client, name, spec, (struct span){value, bytes}, key);
}

symphony_status symphony_key_open(symphony_client *client, const char *name, symphony_key **key)
{
    struct buffer header = {0};

    NEEDS(client);
    NEEDS(name);
    NEEDS(key);
    *key = NULL;
    TRY(name_check("key", name));
    put_u8(&header, OPERATION_FIND);
    put_text(&header, client->token);
    put_text(&header, name);
    return call_for_key(client, &header, (struct span){0}, key);
}

const symphony_key_info *symphony_key_get_info(const symphony_key *key)
{
    return &key->info;
}

symphony_status symphony_key_delete(symphony_client *client, const symphony_key *key)
{
    struct buffer header = {0};
    struct result result = {0};

    NEEDS(client);
    NEEDS(key);
    put_u8(&header, OPERATION_DELETE);
    put_bytes(&header, key->object.id, ID_BYTES);

    symphony_status status = call_once(client, &header, (struct span){0}, &result);
    result_free(&result);
    return status;
}

void symphony_key_free(symphony_key *key)
{
    free(key);
}

/* One daemon's page: encoded objects in the order of their ids, and where the next page starts. */
struct page {
    struct span objects[LIST_PAGE];
    size_t count;
    struct span after;
};

static symphony_status read_page(struct span encoded, struct page *page)
{
    struct reader reader = reader_of(encoded);

    for (page->count = 0; reader.rest.length > ID_BYTES && page->count < LIST_PAGE; page->count++) {
        struct span start = reader.rest;
        struct object object;

        get_object(&reader, &object);
        page->objects[page->count] = (struct span){start.bytes, start.length - reader.rest.length};
    }
    page->after = get_span(&reader, ID_BYTES);
    return reader_done(&reader) ? SYMPHONY_OK : malformed_result();
}

static bool page_has(const struct page *page, size_t first, struct span object)
{
    for (size_t i = first; i < page->count; i++)
        if (span_equal(page->objects[i], object))
            return true;
    return false;
}

/* Policies may differ, so pages may. An entry counts if two daemons give it: then one daemon can
 * neither invent a key nor hide one. Sets `after` to zeros when the listing is over. */
static symphony_status visit_pages(const struct result *result, uint8_t after[ID_BYTES],
                                   symphony_key_visitor *visit, void *context)
{
    struct page pages[PARTIES];

    for (unsigned party = 0; party < PARTIES; party++) {
        TRY(read_page(buffer_span(&result->public_parts[party]), &pages[party]));
        if (!span_equal(pages[party].after, pages[0].after))
            return malformed_result();
    }
    memcpy(after, pages[0].after.bytes, ID_BYTES);

    for (unsigned party = 0; party < 2; party++) {
        for (size_t i = 0; i < pages[party].count; i++) {
            struct span object = pages[party].objects[i];
            struct reader reader = reader_of(object);
            bool in_0 = page_has(&pages[0], 0, object), in_1 = page_has(&pages[1], 0, object);
            bool confirmed = (in_0 && in_1) || page_has(&pages[2], 0, object);
            symphony_key key;

            if (!confirmed || (party == 1 && in_0) || page_has(&pages[party], i + 1, object))
                continue;
            get_object(&reader, &key.object);
            describe(&key);
            if (visit(context, &key.info) != 0) {
                memset(after, 0, ID_BYTES);
                return SYMPHONY_OK;
            }
        }
    }
    return SYMPHONY_OK;
}

symphony_status symphony_key_list(symphony_client *client, symphony_key_visitor *visit,
                                  void *context)
{
    uint8_t after[ID_BYTES] = {0};
    struct result result = {0};
    symphony_status status = SYMPHONY_OK;

    NEEDS(client);
    NEEDS(visit);
    do {
        struct buffer header = {0};

        put_u8(&header, OPERATION_LIST);
        put_text(&header, client->token);
        put_bytes(&header, after, ID_BYTES);
        status = call_once(client, &header, (struct span){0}, &result);
        if (status == SYMPHONY_OK)
            status = visit_pages(&result, after, visit, context);
    } while (status == SYMPHONY_OK && !sodium_is_zero(after, ID_BYTES));
    result_free(&result);
    return status;
}
