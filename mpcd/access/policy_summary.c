#include "mpcd/access/policy_summary.h"

#include <stdlib.h>
#include <string.h>

#include "mpcd/access/policy_file.h"
#include "proto/dial.h"
#include "proto/digest.h"

#define SUMMARY_VERSION 2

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

/* Adds the client with those of its grants that give any of `rights`, and no more than these. */
static void add_grants(struct roll *roll, const struct client *client, uint32_t rights,
                       uint8_t min_tag_bytes)
{
    struct buffer grants = {.public = true};
    struct roll_entry entry;

    for (const struct grant *grant = client->grants; grant; grant = grant->next) {
        struct grant part = *grant;

        part.rights &= rights;
        if (part.rights != 0)
            put_bytes(&grants, &part, sizeof part);
    }
    memcpy(entry.public_key, client->public_key, PUBLIC_KEY_BYTES);
    digest_grants((struct grant *)grants.bytes, grants.length / sizeof(struct grant), min_tag_bytes,
                  entry.grants);
    roll->entries.failed |= grants.failed;
    roll_add(roll, &entry);
    buffer_free(&grants);
}

static void add_client(void *enrolled, const struct client *client)
{
    add_grants(enrolled, client, UINT32_MAX, (uint8_t)client->min_tag_bytes);
}

static void add_exporter(void *exporters, const struct client *client)
{
    const struct grant *grant = client->grants;

    while (grant && !(grant->rights & RIGHT_EXPORT))
        grant = grant->next;
    if (grant)
        add_grants(exporters, client, RIGHT_EXPORT, 0);
}

symphony_status policy_roll(struct policy *policy, struct roll *enrolled)
{
    policy_visit(policy, add_client, enrolled);
    return roll_sort(enrolled);
}

void summary_show_alarms(struct summary_board *board, struct alarms *alarms)
{
    pthread_mutex_lock(&board->lock);
    board->alarms = alarms;
    pthread_mutex_unlock(&board->lock);
}

void summary_note_exports(struct summary_board *board, struct policy *policy)
{
    uint8_t exports[DIGEST_BYTES] = {0};
    struct roll exporters = {0};

    policy_visit(policy, add_exporter, &exporters);
    if (roll_sort(&exporters) == SYMPHONY_OK)
        digest_of(exports, "symphony exports", buffer_span(&exporters.entries));
    roll_free(&exporters);
    pthread_mutex_lock(&board->lock);
    memcpy(board->exports, exports, DIGEST_BYTES);
    pthread_mutex_unlock(&board->lock);
}

void summary_exports(struct summary_board *board, uint8_t exports[DIGEST_BYTES])
{
    pthread_mutex_lock(&board->lock);
    memcpy(exports, board->exports, DIGEST_BYTES);
    pthread_mutex_unlock(&board->lock);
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

static symphony_status send_posted(const struct summary_board *board, unsigned peer,
                                   struct channel *channel)
{
    const struct buffer *posted = &board->for_party[peer];
    struct buffer body = {.public = true};

    if (posted->length == 0 || posted->failed)
        return welcome_send(channel, fail(SYMPHONY_E_UNAVAILABLE, "it has no summary yet"), NULL);
    TRY(welcome_send(channel, SYMPHONY_OK, NULL));
    put_bytes(&body, posted->bytes, posted->length);
    put_bytes(&body, board->exports, DIGEST_BYTES);
    put_bytes(&body, cluster_fingerprint(&roster_now(board->alarms->roster)->linked).bytes,
              FINGERPRINT_BYTES);
    put_u64(&body, alarms_trios(board->alarms));
    return message_send(channel, MESSAGE_REPLY, &body);
}

symphony_status summary_send(struct summary_board *board, unsigned peer, struct greeting greeting,
                             struct channel *channel)
{
    if (greeting.lane != 0)
        board->peer_has_news = true;
    pthread_mutex_lock(&board->lock);
    symphony_status status = send_posted(board, peer, channel);
    pthread_mutex_unlock(&board->lock);
    return status;
}

static symphony_status receive(struct channel *channel, int64_t deadline,
                               const struct cluster *cluster, struct policy_summary *summary)
{
    struct fingerprint members = {.length = FINGERPRINT_BYTES};
    struct message message = {0};

    channel->max_message = MAX_SUMMARY_BYTES;
    TRY(channel_await(channel, deadline, &message));

    struct reader reader = reader_of(message.body);
    uint8_t version = get_u8(&reader);
    get_roll(&reader, &summary->enrolled);
    get_roll(&reader, &summary->revocations);
    get_roll(&reader, &summary->recalled);
    get_bytes(&reader, summary->exports, DIGEST_BYTES);
    get_bytes(&reader, members.bytes, FINGERPRINT_BYTES);

    uint64_t alarmed = get_u64(&reader);
    if (message.type != MESSAGE_REPLY || version != SUMMARY_VERSION || !reader_done(&reader))
        return fail(SYMPHONY_E_MISMATCH, "its summary is malformed");
    summary->alarmed = cluster_has_fingerprint(cluster, &members) ? alarmed : 0;
    return SYMPHONY_OK;
}

symphony_status summary_fetch(const struct roster *roster, unsigned peer, bool has_news,
                              struct policy_summary *summary)
{
    const struct cluster *cluster = &roster_now(roster)->linked;
    int64_t deadline = clock_ms() + SUMMARY_PATIENCE_MS;
    struct channel *channel = NULL;

    TRY(dial(&cluster->members[peer], &roster->config->identity,
             (struct greeting){ROLE_POLICY, .lane = has_news}, deadline, &channel));

    symphony_status status = receive(channel, deadline, cluster, summary);
    channel_free(channel);
    return status;
}

void summary_free(struct policy_summary *summary)
{
    roll_free(&summary->enrolled);
    roll_free(&summary->revocations);
    roll_free(&summary->recalled);
}
