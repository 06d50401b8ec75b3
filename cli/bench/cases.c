#include <string.h>

#include "cli/bench/bench.h"
#include "proto/key_source.h"

#define KEY_NAME "bench"
#define SHORT_MESSAGE_BYTES 32
#define PRF_MESSAGE_BYTES 14 /* the most that one element of the smaller field holds */
#define MEGABYTE 1000000

static bool makes_keys(const struct mechanism *mechanism)
{
    return mechanism->family > FAMILY_SEAL && !takes_prf_keys(mechanism);
}

/* The mechanisms that can work on all the blocks of one long message at once. */
static bool is_parallel(const struct mechanism *mechanism)
{
    return mechanism->family == FAMILY_GCM || mechanism->id == SYMPHONY_AES_ECB ||
           mechanism->id == SYMPHONY_AES_CTR;
}

symphony_status workload_open(struct workload *work)
{
    const struct mechanism *mechanism = work->mechanism;
    bool aes = mechanism_takes(mechanism, SYMPHONY_KEY_AES_128);
    symphony_key_spec child = {sizeof child, SYMPHONY_KEY_AES_128,
                               .flags = SYMPHONY_KEY_TEMPORARY | SYMPHONY_KEY_EXTRACTABLE};
    symphony_key_spec spec = {sizeof spec, aes ? SYMPHONY_KEY_AES_128 : SYMPHONY_KEY_SECRET,
                              mechanism->usages, .flags = SYMPHONY_KEY_TEMPORARY,
                              .child = makes_keys(mechanism) ? &child : NULL};

    if (mechanism->family == FAMILY_KEY_WRAP)
        TRY(symphony_key_create(work->client, KEY_NAME, &child, &work->wrapped_key));
    return mechanism->key_types ? symphony_key_create(work->client, KEY_NAME, &spec, &work->key)
                                : SYMPHONY_OK;
}

void workload_close(struct workload *work, bool delete_keys)
{
    symphony_key *keys[] = {work->key, work->wrapped_key};

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i] && delete_keys)
            symphony_key_delete(work->client, keys[i]);
        symphony_key_free(keys[i]);
    }
    buffer_free(&work->data);
    buffer_free(&work->messages);
}

static symphony_status use_parent(const struct workload *work)
{
    symphony_mechanism id = work->mechanism->id;
    symphony_key_spec spec = {sizeof spec, SYMPHONY_KEY_AES_128, .flags = SYMPHONY_KEY_TEMPORARY};
    symphony_tweak tweak = {sizeof tweak, SYMPHONY_WRAPPED_DATA, SYMPHONY_KEY_SECRET};
    uint8_t bytes[SHORT_MESSAGE_BYTES] = {0};
    symphony_key *child = NULL;
    size_t length = 0;

    if (id == SYMPHONY_TWEAKED_WRAP)
        return symphony_tweaked_wrap(work->client, work->key, &tweak, SYMPHONY_WRAP, bytes,
                                     sizeof bytes, bytes);
    if (work->wrapped_key)
        return symphony_key_wrap(
            work->client, work->wrapped_key, work->key,
            &(symphony_wrapping){sizeof(symphony_wrapping), id, bytes, work->mechanism->iv_bytes},
            bytes, sizeof bytes, &length);
    TRY(symphony_key_derive(work->client, KEY_NAME, &spec, work->key,
                            &(symphony_derivation){sizeof(symphony_derivation), id}, &child));
    symphony_status status = symphony_key_delete(work->client, child);
    symphony_key_free(child);
    return status;
}

/* What the bytes are makes no difference to the time,
 * so the messages work in place on leftovers. */
static symphony_status run_messages(struct workload *work, size_t count, size_t bytes)
{
    static const uint8_t iv[BLOCK_BYTES];
    const struct mechanism *mechanism = work->mechanism;
    symphony_params params = {sizeof params, mechanism->id, mechanism->usages & -mechanism->usages,
                              SYMPHONY_NO_PADDING, work->sbox};
    size_t room = bytes + bytes / 1024 + 128,
           iv_bytes = mechanism->family == FAMILY_SEAL ? 0 : mechanism->iv_bytes;
    size_t lacking = count * room - min_size(count * room, work->data.length);
    uint8_t *added = put_space(&work->data, lacking);

    if (added)
        memset(added, 0, lacking);

    symphony_message *messages =
        (symphony_message *)buffer_reserve(&work->messages, count * sizeof *messages);
    if (!messages || work->data.failed)
        return out_of_memory();
    for (size_t i = 0; i < count; i++) {
        uint8_t *data = work->data.bytes + i * room;
        messages[i] = (symphony_message){sizeof *messages, data, bytes, iv, iv_bytes, data, room};
    }
    if (work->prf)
        return symphony_prf_many(
            work->client, work->key,
            &(symphony_prf_params){sizeof(symphony_prf_params), work->protocol}, messages, count);
    return symphony_many(work->client, work->key, &params, messages, count);
}

static size_t short_bytes(const struct mechanism *mechanism)
{
    if (takes_prf_keys(mechanism))
        return PRF_MESSAGE_BYTES;
    return mechanism->family == FAMILY_MODE || mechanism->family == FAMILY_CMAC
               ? BLOCK_BYTES
               : SHORT_MESSAGE_BYTES;
}

const char *workload_unit(const struct workload *work)
{
    if (work->mechanism->family == FAMILY_SEAL)
        return "MB";
    return makes_keys(work->mechanism) ? "key" : is_parallel(work->mechanism) ? "block" : "message";
}

symphony_status workload_bulk(struct workload *work, size_t count)
{
    if (is_parallel(work->mechanism))
        return run_messages(work, 1, count * BLOCK_BYTES);
    if (work->mechanism->family < FAMILY_SEAL || work->prf)
        return run_messages(work, count, short_bytes(work->mechanism));
    for (size_t i = 0; i < count; i++)
        TRY(makes_keys(work->mechanism) ? use_parent(work) : run_messages(work, 1, MEGABYTE));
    return SYMPHONY_OK;
}

symphony_status workload_lone(struct workload *work, size_t more_blocks)
{
    if (makes_keys(work->mechanism))
        return use_parent(work);
    return run_messages(
        work, 1, short_bytes(work->mechanism) + more_blocks * mechanism_block(work->mechanism));
}

bool workload_chains(const struct workload *work)
{
    return work->mechanism->family < FAMILY_SEAL && !is_parallel(work->mechanism);
}
