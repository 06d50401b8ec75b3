#include "mpcd/etcd/reply.h"

#include <ctype.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

#include "proto/digest.h"
#include "proto/text.h"

#define HTTP_OK 200

static const char *text_in(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

/* The gateway writes 64-bit numbers as strings, and leaves out whatever is zero or empty. */
static bool read_header(const json_t *header, struct etcd_reply *reply)
{
    const char *cluster = text_in(header, "cluster_id"), *revision = text_in(header, "revision");

    if (!cluster)
        return false;
    digest_of(reply->place, "symphony etcd place", span_of_text(cluster));
    return !revision || parse_number(revision, 0, INT64_MAX, &reply->revision) == SYMPHONY_OK;
}

static bool read_token(const char *token, struct etcd_reply *reply)
{
    if (!token)
        return true;
    for (const char *at = token; *at; at++)
        if (!isascii(*at) || !isgraph(*at))
            return false;
    return snprintf(reply->token, sizeof reply->token, "%s", token) < MAX_TOKEN_BYTES;
}

static bool read_value(const json_t *range, struct etcd_reply *reply)
{
    const json_t *pair = json_array_get(json_object_get(range, "kvs"), 0);
    const char *text = text_in(pair, "value");
    size_t length = text ? strlen(text) : 0;

    reply->found = pair != NULL;
    if (length == 0)
        return true;

    uint8_t *room = buffer_reserve(&reply->value, length);
    return room && sodium_base642bin(room, length, text, length, NULL, &reply->value.length, NULL,
                                     sodium_base64_VARIANT_ORIGINAL) == 0;
}

static enum etcd_fault read_success(const json_t *json, struct etcd_reply *reply)
{
    const json_t *first = json_array_get(json_object_get(json, "responses"), 0);

    reply->succeeded = json_is_true(json_object_get(json, "succeeded"));
    if (read_header(json_object_get(json, "header"), reply) &&
        read_token(text_in(json, "token"), reply) &&
        read_value(first ? json_object_get(first, "response_range") : json, reply))
        return FAULT_NONE;
    return etcd_fail(reply->value.failed ? FAULT_MEMORY : FAULT_NONSENSE, NULL);
}

static enum etcd_fault read_error(long status, const json_t *json)
{
    const char *message = text_in(json, "message");
    char detail[sizeof "HTTP status " + sizeof(struct decimal)];

    if (message)
        return etcd_fail_as_told(message);
    snprintf(detail, sizeof detail, "HTTP status %ld", status);
    return etcd_fail(FAULT_NONSENSE, detail);
}

enum etcd_fault etcd_reply_read(const struct http_reply *http, struct etcd_reply *reply)
{
    /* Only a value can make it so long. Every host must come to the same block for that one. */
    if (http->too_long && http->status == HTTP_OK) {
        reply->found = true;
        return FAULT_NONE;
    }

    json_t *json = json_loadb((const char *)http->body.bytes, http->body.length, 0, NULL);
    enum etcd_fault fault =
        http->status == HTTP_OK ? read_success(json, reply) : read_error(http->status, json);
    json_decref(json);
    return fault;
}
