#include "client/call.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>

#include "proto/dial.h"

/* After a failure, a daemon that is alive has this long to say so. */
#define PROBE_MS 1000

/* What has been heard during one wait. */
struct hearing {
    bool lost[PARTIES], answered_probe[PARTIES];
    symphony_status trouble; /* the gravest so far */
    int gravity;
    char text[FAILURE_TEXT_BYTES];
};

/* A daemon that has lost a peer may blame the wrong one, so what we see ourselves comes first. */
enum gravity { GRAVITY_HEARSAY = 1, GRAVITY_SILENT, GRAVITY_LOST, GRAVITY_CHEATED };

static void note_trouble(struct hearing *hearing, enum gravity gravity, symphony_status status)
{
    if ((int)gravity <= hearing->gravity)
        return;
    hearing->gravity = (int)gravity;
    hearing->trouble = status;
    snprintf(hearing->text, sizeof hearing->text, "%s", failure_text());
}

static const char *name_of_party(const struct session *session, unsigned party)
{
    return session->client->cluster.members[session->trio.hosts[party]].name;
}

static symphony_status quote(const struct session *session, unsigned party, symphony_status status)
{
    return fail(status, "%s says: %s", name_of_party(session, party), failure_text());
}

static bool is_veto(symphony_status status)
{
    return status == SYMPHONY_E_DENIED || status == SYMPHONY_E_LOGIN || status == SYMPHONY_E_LOCKED;
}

static symphony_status quote_veto(const struct session *session, unsigned party,
                                  symphony_status status)
{
    return fail(status, "%s refuses: %s", name_of_party(session, party), failure_text());
}

static symphony_status file_reply(struct session *session, unsigned party, struct message message,
                                  struct hearing *hearing)
{
    struct reply_view reply;

    if (message.type != MESSAGE_REPLY || !reply_read(message.body, &reply))
        return fail(SYMPHONY_E_UNAVAILABLE, "it sent a malformed reply");
    if (reply.id.session != session->id) {
        hearing->answered_probe[party] = true;
        return SYMPHONY_OK;
    }

    struct buffer *slot = &session->replies[reply.id.serial % WINDOW][party];
    if (reply.id.serial < session->collected || reply.id.serial >= session->sent ||
        slot->length > 0)
        return fail(SYMPHONY_E_UNAVAILABLE, "it answered a request that is not open");
    if (reply.status == SYMPHONY_E_UNAVAILABLE)
        note_trouble(hearing, GRAVITY_HEARSAY, quote(session, party, reply.status));
    if (reply.status == SYMPHONY_E_CHEATED)
        note_trouble(hearing, GRAVITY_CHEATED, quote(session, party, reply.status));
    put_bytes(slot, message.body.bytes, message.body.length);
    return slot->failed ? out_of_memory() : SYMPHONY_OK;
}

static symphony_status read_replies(struct session *session, unsigned party,
                                    struct hearing *hearing)
{
    struct channel *channel = session->channels[party];

    TRY(channel_read(channel));
    for (;;) {
        struct message message = {0};
        bool received = false;

        TRY(channel_receive(channel, &message, &received));
        if (!received)
            return SYMPHONY_OK;
        TRY(file_reply(session, party, message, hearing));
    }
}

static void note_if_lost(const struct session *session, unsigned party, symphony_status status,
                         struct hearing *hearing)
{
    const struct buffer *last_word = &session->replies[session->collected % WINDOW][party];
    struct reply_view reply;

    if (status == SYMPHONY_OK)
        return;
    hearing->lost[party] = true;

    /* A daemon hangs up on a client that has been revoked, once it has said so. */
    if (last_word->length > 0 && reply_read(buffer_span(last_word), &reply) &&
        is_veto(reply.status))
        status = quote_veto(session, party, reply.status);
    else
        status =
            fail(status, "%s is unreachable: %s", name_of_party(session, party), failure_text());
    note_trouble(hearing, GRAVITY_LOST, status);
}

/* Sends what it can, waits once, and files what has come. */
static void pump(struct session *session, int64_t deadline, struct hearing *hearing)
{
    struct pollfd watches[PARTIES];
    int gravity = hearing->gravity;

    for (unsigned party = 0; party < PARTIES; party++) {
        struct channel *channel = session->channels[party];

        if (!hearing->lost[party])
            note_if_lost(session, party, channel_write(channel), hearing);
        watches[party] =
            (struct pollfd){hearing->lost[party] ? -1 : channel->fd,
                            channel->outgoing.length > 0 ? POLLIN | POLLOUT : POLLIN, 0};
    }
    if (hearing->gravity != gravity || poll(watches, PARTIES, ms_until(deadline)) <= 0)
        return;
    for (unsigned party = 0; party < PARTIES; party++)
        if (watches[party].revents & ~POLLOUT)
            note_if_lost(session, party, read_replies(session, party, hearing), hearing);
}

/* The first party that is neither lost nor known to be alive, or PARTIES. */
static unsigned first_silent(const struct hearing *hearing)
{
    unsigned party = 0;

    while (party < PARTIES && (hearing->lost[party] || hearing->answered_probe[party]))
        party++;
    return party;
}

/* One frozen daemon stalls all three.
 * Only its main thread also fails to answer a status request. */
static symphony_status diagnose(struct session *session, struct hearing *hearing)
{
    int64_t deadline = clock_ms() + PROBE_MS;

    session->broken = true;
    for (unsigned party = 0; party < PARTIES; party++)
        status_request_send(session->channels[party]);
    while (hearing->gravity < GRAVITY_CHEATED && first_silent(hearing) < PARTIES &&
           clock_ms() < deadline)
        pump(session, deadline, hearing);
    if (first_silent(hearing) < PARTIES)
        note_trouble(hearing, GRAVITY_SILENT,
                     fail(SYMPHONY_E_UNAVAILABLE, "%s is unreachable: it did not answer in time",
                          name_of_party(session, first_silent(hearing))));
    return fail(hearing->trouble, "%s", hearing->text);
}

static symphony_status await_replies(struct session *session, const struct buffer replies[PARTIES])
{
    int64_t deadline = clock_ms() + session->client->timeout_ms;
    struct hearing hearing = {0};

    for (unsigned party = 0; party < PARTIES && hearing.gravity == 0;) {
        if (replies[party].length > 0)
            party++;
        else if (clock_ms() < deadline)
            pump(session, deadline, &hearing);
        else
            note_trouble(&hearing, GRAVITY_HEARSAY,
                         fail(SYMPHONY_E_UNAVAILABLE,
                              "%s is too slow: it gave no result in %d s; if the cluster is only "
                              "busy or far away, raise timeout in client.conf",
                              name_of_party(session, party), session->client->timeout_ms / 1000));
    }
    return hearing.gravity == 0 ? SYMPHONY_OK : diagnose(session, &hearing);
}

/*
 * The error for replies that are not all results. Any one daemon may refuse. But a statement of
 * fact, such as that there is no such key, counts only if a second daemon makes it too.
 */
static symphony_status refusal(const struct session *session, const struct buffer replies[PARTIES],
                               const struct reply_view views[PARTIES])
{
    unsigned chosen = 0, alike = 0;
    struct reply_view again;

    for (unsigned party = 1; party < PARTIES; party++) {
        symphony_status best = views[chosen].status, status = views[party].status;
        if (status != SYMPHONY_OK && (best == SYMPHONY_OK || best == SYMPHONY_E_MISMATCH ||
                                      (is_veto(status) && !is_veto(best))))
            chosen = party;
    }
    for (unsigned party = 0; party < PARTIES; party++)
        alike += views[party].status == views[chosen].status;

    reply_read(buffer_span(&replies[chosen]), &again);
    if (is_veto(again.status))
        return quote_veto(session, chosen, again.status);
    return alike > 1 ? again.status : quote(session, chosen, SYMPHONY_E_MISMATCH);
}

static symphony_status join(const struct session *session, const struct buffer replies[PARTIES],
                            struct result *result)
{
    struct reply_view views[PARTIES];
    bool refused = false;

    for (unsigned party = 0; party < PARTIES; party++) {
        reply_read(buffer_span(&replies[party]), &views[party]);
        refused |= views[party].status != SYMPHONY_OK;
    }
    if (refused)
        return refusal(session, replies, views);

    for (unsigned party = 0; party < PARTIES; party++) {
        TRY(buffer_set(&result->public_parts[party], views[party].public_part));
        TRY(buffer_set(&result->vouchers[party], views[party].voucher));
    }
    buffer_clear(&result->output);
    return reply_join(views, &result->output);
}

symphony_status call_collect(struct session *session, struct result *result)
{
    struct buffer *replies = session->replies[session->collected % WINDOW];

    TRY(await_replies(session, replies));
    symphony_status status = join(session, replies, result);
    for (unsigned party = 0; party < PARTIES; party++)
        buffer_clear(&replies[party]);
    session->collected++;
    return status;
}

symphony_status call_send(struct session *session, const struct buffer *header, struct span input,
                          const struct buffer *vouchers)
{
    struct buffer bodies[PARTIES] = {0};
    struct request_id id = {session->id, session->sent++};
    struct login login = login_load(&session->client->login);
    const struct span passes[PARTIES] = {{login.passes[0], login.lengths[0]},
                                         {login.passes[1], login.lengths[1]},
                                         {login.passes[2], login.lengths[2]}};
    symphony_status status =
        header->failed ? out_of_memory()
                       : request_split(bodies, id, buffer_span(header), input, vouchers, passes);

    for (unsigned party = 0; party < PARTIES; party++) {
        if (status == SYMPHONY_OK)
            status = message_send(session->channels[party], MESSAGE_REQUEST, &bodies[party]);
        buffer_free(&bodies[party]);
    }
    return status;
}

symphony_status call_single(symphony_client *client, struct buffer *header, struct span input,
                            struct result *result)
{
    struct session *session = NULL;

    symphony_status status = session_take(client, &session);
    if (status == SYMPHONY_OK)
        status = call_send(session, header, input, NULL);
    if (status == SYMPHONY_OK)
        status = call_collect(session, result);
    session_give_back(session);
    buffer_free(header);
    return status;
}

symphony_status call_for_bytes(symphony_client *client, struct buffer *header, void *out,
                               size_t length)
{
    struct result result = {0};

    symphony_status status = call_single(client, header, (struct span){0}, &result);
    if (status == SYMPHONY_OK && result.output.length != length)
        status = malformed_result();
    if (status == SYMPHONY_OK && result.output.bytes)
        memcpy(out, result.output.bytes, length);
    result_free(&result);
    return status;
}

symphony_status result_public(const struct result *result, struct reader *reader)
{
    struct span first = buffer_span(&result->public_parts[0]);

    for (unsigned party = 1; party < PARTIES; party++)
        if (!span_equal(first, buffer_span(&result->public_parts[party])))
            return fail(SYMPHONY_E_CHEATED,
                        "parties 0 and %u gave different results, so a daemon misbehaves: tell the "
                        "operators",
                        party);
    *reader = reader_of(first);
    return SYMPHONY_OK;
}

symphony_status malformed_result(void)
{
    return fail(SYMPHONY_E_CHEATED, "the daemons gave a result of the wrong form");
}

void result_free(struct result *result)
{
    for (unsigned party = 0; party < PARTIES; party++) {
        buffer_free(&result->public_parts[party]);
        buffer_free(&result->vouchers[party]);
    }
    buffer_free(&result->output);
}
