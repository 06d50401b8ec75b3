#include "mpcd/etcd/requests.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

#include "proto/text.h"

static json_t *base64_of(struct span bytes)
{
    size_t size = sodium_base64_encoded_len(bytes.length, sodium_base64_VARIANT_ORIGINAL);
    char *text = malloc(size);

    if (!text)
        return NULL;
    sodium_bin2base64(text, size, bytes.bytes, bytes.length, sodium_base64_VARIANT_ORIGINAL);

    json_t *json = json_string_nocheck(text);
    free(text);
    return json;
}

/* The keys of one cluster id sort by term, and then by height. */
static json_t *key_of(const uint8_t cluster[ID_BYTES], uint64_t term, uint64_t height)
{
    char id[2 * ID_BYTES + 1], key[sizeof "symphony/1///" + sizeof id + 2 * sizeof(struct decimal)];

    sodium_bin2hex(id, sizeof id, cluster, ID_BYTES);
    snprintf(key, sizeof key, "symphony/1/%s/%020" PRIu64 "/%020" PRIu64, id, term, height);
    return base64_of(span_of_text(key));
}

static json_t *key_at(const struct ledger_position *at)
{
    return key_of(at->cluster, at->term, at->height);
}

json_t *etcd_login(const struct etcd_access *access)
{
    return json_pack("{s:s, s:s}", "name", access->user, "password", access->password);
}

json_t *etcd_read(const struct ledger_position *at)
{
    return json_pack("{s:o}", "key", key_at(at));
}

static json_t *old_values(const struct ledger_position *at)
{
    uint64_t first_kept = at->height > LEDGER_KEPT_VALUES ? at->height - LEDGER_KEPT_VALUES : 0;

    return json_pack("{s:o, s:o}", "key", key_of(at->cluster, 0, 0), "range_end",
                     key_of(at->cluster, at->term, first_kept));
}

/* A key that is not there was created at revision 0, and none before that. */
static json_t *put_if_created(const char *relation_to_zero, const struct ledger_position *at,
                              struct span value)
{
    json_t *compare = json_pack("[{s:o, s:s, s:s, s:s}]", "key", key_at(at), "target", "CREATE",
                                "result", relation_to_zero, "create_revision", "0");
    json_t *success = json_pack("[{s:{s:o, s:o}}, {s:o}]", "request_put", "key", key_at(at),
                                "value", base64_of(value), "request_delete_range", old_values(at));

    return json_pack("{s:o, s:o, s:[{s:o}]}", "compare", compare, "success", success, "failure",
                     "request_range", etcd_read(at));
}

json_t *etcd_offer(const struct ledger_position *at, struct span value)
{
    return put_if_created("EQUAL", at, value);
}

json_t *etcd_trial(const struct ledger_position *at, struct span value)
{
    return put_if_created("LESS", at, value);
}

json_t *etcd_compaction(uint64_t revision)
{
    return json_pack("{s:s}", "revision", decimal(revision).digits);
}
