#include "mpcd/access/policy_summary.h"

#include <stdlib.h>
#include <string.h>

#include "mpcd/access/policy_file.h"
#include "proto/dial.h"
#include "proto/digest.h"

#define SUMMARY_VERSION 1

/* `mpcctl status` may wait for four of these. */
#define FETCH_PATIENCE_MS 2000

/* No roll is longer than the file that it comes from. */
#define MAX_SUMMARY_BYTES (3 * MAX_INI_BYTES)

static int by_scope(const void *left, const void *right)
{
    const struct grant *a = left, *b = right;
    int order = strcmp(a->token, b->token);

    if (order == 0)
        order = strcmp(a->name, b->name);
    return order != 0 ? order : a->after_login - b->after_login;
}

static void digest_grants(struct grant *grants, size_t count, uint8_t min_tag_bytes,
                          uint8_t out[DIGEST_BYTES])
{
    struct digest digest;
    uint32_t rights = 0;

    if (count > 0)
        qsort(grants, count, sizeof *grants, by_scope);
    digest_begin(&digest, "symphony grants");
    digest_add(&digest, &min_tag_bytes, sizeof min_tag_bytes);
    for (size_t i = 0; i < count; i++) {
        rights |= grants[i].rights;
        if (i + 1 < count && by_scope(&grants[i], &grants[i + 1]) == 0)
            continue;
        digest_add(&digest, grants[i].token, strlen(grants[i].token));
        digest_add(&digest, grants[i].name, strlen(grants[i].name));
        digest_add(&digest, &grants[i].after_login, sizeof grants[i].after_login);
        digest_add(&digest, &rights, sizeof rights);
        rights = 0;
    }
    digest_end(&digest, out, DIGEST_BYTES);
}

static void add_client(void *context, const struct client *client)
{
    struct buffer grants = {.public = true};
    struct roll *enrolled = context;
    struct roll_entry entry;

    for (const struct grant *grant = client->grants; grant; grant = grant->next)
        put_bytes(&grants, grant, sizeof *grant);
    memcpy(entry.public_key, client->public_key, PUBLIC_KEY_BYTES);
    digest_grants((struct grant *)grants.bytes, grants.length / sizeof(struct grant),
                  (uint8_t)client->min_tag_bytes, entry.grants);
    enrolled->entries.failed |= grants.failed;
    roll_add(enrolled, &entry);
    buffer_free(&grants);
}

symphony_status policy_roll(struct policy *policy, struct roll *enrolled)
{
    policy_visit(policy, add_client, enrolled);
    return roll_sort(enrolled);
}

void summary_post(struct summary_board *board, unsigned peer, const struct policy_summary *summary)
{
    struct buffer encoded = {.public = true};

    put_u8(&encoded, SUMMARY_VERSION);
    put_roll(&encoded, &summary->enrolled);
    put_roll(&encoded, &summary->revocations);
    put_roll(&encoded, &summary->recalled);

    pthread_mutex_lock(&board->lock);
    buffer_free(&board->for_party[peer]);
    board->for_party[peer] = encoded;
    pthread_mutex_unlock(&board->lock);
}

static symphony_status send_posted(const struct buffer *encoded, struct channel *channel)
{
    if (encoded->length == 0 || encoded->failed)
        return welcome_send(channel, fail(SYMPHONY_E_UNAVAILABLE, "it has no summary yet"), NULL);
    TRY(welcome_send(channel, SYMPHONY_OK, NULL));
    return channel_send(channel, MESSAGE_REPLY, buffer_span(encoded));
}

symphony_status summary_send(struct summary_board *board, unsigned peer, struct greeting greeting,
                             struct channel *channel)
{
    if (greeting.lane != 0)
        board->peer_has_news = true;
    pthread_mutex_lock(&board->lock);
    symphony_status status = send_posted(&board->for_party[peer], channel);
    pthread_mutex_unlock(&board->lock);
    return status;
}

static symphony_status receive(struct channel *channel, int64_t deadline,
                               struct policy_summary *summary)
{
    struct message message = {0};

    channel->max_message = MAX_SUMMARY_BYTES;
    TRY(channel_await(channel, deadline, &message));

    struct reader reader = reader_of(message.body);
    uint8_t version = get_u8(&reader);
    get_roll(&reader, &summary->enrolled);
    get_roll(&reader, &summary->revocations);
    get_roll(&reader, &summary->recalled);
    if (message.type != MESSAGE_REPLY || version != SUMMARY_VERSION || !reader_done(&reader))
        return fail(SYMPHONY_E_MISMATCH, "its summary is malformed");
    return SYMPHONY_OK;
}

symphony_status summary_fetch(const struct config *config, unsigned peer, bool has_news,
                              struct policy_summary *summary)
{
    int64_t deadline = clock_ms() + FETCH_PATIENCE_MS;
    struct channel *channel = NULL;

    TRY(dial(&config->cluster.members[peer], &config->identity,
             (struct greeting){ROLE_POLICY, .lane = has_news}, deadline, &channel));

    symphony_status status = receive(channel, deadline, summary);
    channel_free(channel);
    return status;
}

void summary_free(struct policy_summary *summary)
{
    roll_free(&summary->enrolled);
    roll_free(&summary->revocations);
    roll_free(&summary->recalled);
}
