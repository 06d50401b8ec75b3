/* symphony key list and show */
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "proto/object.h"

#define LIST_BYTES 512

/* A key in words. */
struct description {
    char name[NAME_BYTES], token[NAME_BYTES], id[2 * ID_BYTES + 1];
    const char *type, *origin;
    size_t bytes;
    char usages[LIST_BYTES], mechanisms[LIST_BYTES];
    bool all_mechanisms;
};

static void describe(struct description *key, const symphony_key_info *info)
{
    const char *type = name_of(KEY_TYPE_NAMES, info->type);

    *key = (struct description){
        .type = type ? type : "unknown",
        .origin = info->imported ? "imported" : "generated",
        .bytes = info->bytes,
        .all_mechanisms = info->mechanisms == 0,
    };
    snprintf(key->name, sizeof key->name, "%s", info->name);
    snprintf(key->token, sizeof key->token, "%s", info->token);
    sodium_bin2hex(key->id, sizeof key->id, info->id, ID_BYTES);
    for (const struct name *usage = USAGE_NAMES; usage->name; usage++)
        if (info->usages & usage->value)
            append_item(key->usages, LIST_BYTES, usage->name);
    for (const struct mechanism *mechanism = MECHANISMS; mechanism->name; mechanism++)
        if (type && mechanism_takes(mechanism, info->type) && (mechanism->usages & info->usages) &&
            (key->all_mechanisms || info->mechanisms & SYMPHONY_MECHANISM_BIT(mechanism->id)))
            append_item(key->mechanisms, LIST_BYTES, mechanism->name);
}

static void print_json_list(const char *member, const char *list)
{
    char item[LIST_ITEM_BYTES];

    printf(", \"%s\": [", member);
    for (const char *separator = ""; next_item(&list, item); separator = ", ")
        printf("%s\"%s\"", separator, item);
    putchar(']');
}

/* Names have no character that JSON would have to escape. */
static void print_json(const struct description *key)
{
    printf(
        "{\"name\": \"%s\", \"id\": \"%s\", \"token\": \"%s\", \"type\": \"%s\", \"bytes\": %zu, "
        "\"origin\": \"%s\"",
        key->name, key->id, key->token, key->type, key->bytes, key->origin);
    print_json_list("usages", key->usages);
    print_json_list("mechanisms", key->mechanisms);
    putchar('}');
}

symphony_status run_key_show(const struct invocation *call)
{
    symphony_key *handle = NULL;
    struct description key;

    TRY(symphony_key_open(call->client, call->operand, &handle));
    describe(&key, symphony_key_get_info(handle));
    symphony_key_free(handle);
    if (call->options[OPTION_JSON]) {
        print_json(&key);
        putchar('\n');
        return SYMPHONY_OK;
    }
    printf("name        %s\nid          %s\ntoken       %s\ntype        %s\nbytes       %zu\n"
           "origin      %s\nusages      %s\nmechanisms  %s\n",
           key.name, key.id, key.token, key.type, key.bytes, key.origin, key.usages,
           key.mechanisms[0] ? key.mechanisms : "none");
    return SYMPHONY_OK;
}

/* What is kept of each key until all can be sorted. */
struct listed {
    symphony_key_info info;
    char name[NAME_BYTES], token[NAME_BYTES];
};

static int collect(void *context, const symphony_key_info *info)
{
    struct buffer *keys = context;
    struct listed key = {.info = *info};

    snprintf(key.name, sizeof key.name, "%s", info->name);
    snprintf(key.token, sizeof key.token, "%s", info->token);
    put_bytes(keys, &key, sizeof key);
    return keys->failed;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct listed *)a)->name, ((const struct listed *)b)->name);
}

static void print_list(struct listed *keys, size_t count, bool json)
{
    size_t width = 0;

    if (count > 0)
        qsort(keys, count, sizeof *keys, by_name);
    for (size_t i = 0; i < count; i++)
        width = max_size(width, strlen(keys[i].name));
    fputs(json ? "[" : "", stdout);
    for (size_t i = 0; i < count; i++) {
        struct description key;

        keys[i].info.name = keys[i].name;
        keys[i].info.token = keys[i].token;
        describe(&key, &keys[i].info);
        if (json) {
            fputs(i > 0 ? ",\n " : "", stdout);
            print_json(&key);
        } else {
            printf("%-*s  %-7s  %-9s  %s%s%s\n", (int)width, key.name, key.type, key.origin,
                   key.usages, key.all_mechanisms ? "" : " with ",
                   key.all_mechanisms ? "" : key.mechanisms);
        }
    }
    fputs(json ? "]\n" : "", stdout);
}

symphony_status run_key_list(const struct invocation *call)
{
    struct buffer keys = {0};

    symphony_status status = symphony_key_list(call->client, collect, &keys);
    if (status == SYMPHONY_OK && keys.failed)
        status = out_of_memory();
    if (status == SYMPHONY_OK)
        print_list((struct listed *)keys.bytes, keys.length / sizeof(struct listed),
                   call->options[OPTION_JSON] != NULL);
    buffer_free(&keys);
    return status;
}
