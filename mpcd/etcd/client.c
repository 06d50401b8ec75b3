#include "mpcd/etcd/client.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mpcd/etcd/reply.h"
#include "mpcd/etcd/requests.h"
#include "mpcd/etcd/urls.h"

/* A request that went to a leader who then died is lost, and etcd takes seven seconds to say so. An
 * election takes one or two. So it is better to ask again, and to wait longer only if nothing is
 * ever in time. */
#define USUAL_PATIENCE_MS 1000
#define LONGEST_PATIENCE_MS 4000

#define COMPACT_EVERY 128 /* heights */

struct etcd_client {
    struct etcd_access access; /* without the authorities */
    struct etcd_urls urls;
    struct http *http;
    size_t member; /* the one to ask first */
    char token[MAX_TOKEN_BYTES];
    int patience_ms;

    /* The last errand failed. That etcd can be read would not show that all is well again. */
    bool doubts;

    struct etcd_reply reply;
    char trouble[FAILURE_TEXT_BYTES];
    size_t most_telling; /* the member that it is about */
};

static symphony_status set_up(struct etcd_client *client, struct span access)
{
    struct reader reader = reader_of(access);

    get_etcd_access(&reader, &client->access);
    if (!reader_done(&reader))
        return fail(SYMPHONY_E_USAGE, "the URLs and the account of etcd are malformed");
    TRY(etcd_urls_parse(&client->access, &client->urls));
    TRY(http_open(client->access.authorities, &client->http));
    client->access.authorities = (struct span){0};
    client->patience_ms = USUAL_PATIENCE_MS;
    return SYMPHONY_OK;
}

symphony_status etcd_open(struct span access, struct etcd_client **client)
{
    struct etcd_client *opened = calloc(1, sizeof *opened);
    symphony_status status = opened ? set_up(opened, access) : out_of_memory();

    if (status == SYMPHONY_OK)
        *client = opened;
    else
        etcd_close(opened);
    return status;
}

void etcd_close(struct etcd_client *client)
{
    if (!client)
        return;
    http_close(client->http);
    buffer_free(&client->reply.value);
    sodium_memzero(client, sizeof *client);
    free(client);
}

/* ---- With one member ---- */

static enum etcd_fault post(struct etcd_client *client, const char *path, const json_t *json)
{
    char *text = json ? json_dumps(json, JSON_COMPACT) : NULL;
    struct http_request request = {client->urls.each[client->member], path, client->token, text,
                                   client->patience_ms};
    struct http_reply reply;

    if (!text)
        return etcd_fail(FAULT_MEMORY, NULL);
    buffer_free(&client->reply.value);
    client->reply = (struct etcd_reply){.value.public = true};

    enum etcd_fault fault = http_post(client->http, &request, &reply);
    free(text);
    return fault != FAULT_NONE ? fault : etcd_reply_read(&reply, &client->reply);
}

static enum etcd_fault log_in(struct etcd_client *client)
{
    json_t *request = etcd_login(&client->access);

    client->token[0] = '\0';

    enum etcd_fault fault = post(client, PATH_LOGIN, request);
    json_decref(request);
    if (fault == FAULT_NONE)
        memcpy(client->token, client->reply.token, sizeof client->token);
    return fault;
}

/* A token ends with time, with a restart of the member, and with any change to the accounts. */
static enum etcd_fault call(struct etcd_client *client, const char *path, const json_t *request)
{
    enum etcd_fault fault = FAULT_NONE;

    if (client->token[0] || !client->access.user[0]) {
        fault = post(client, path, request);
        if (fault != FAULT_TOKEN || !client->access.user[0])
            return fault;
    }
    fault = log_in(client);
    return fault != FAULT_NONE ? fault : post(client, path, request);
}

/* A reply that is too long is not read, and so names no place. */
static enum etcd_fault check_reply(const struct etcd_reply *reply,
                                   const struct ledger_errand *errand)
{
    if (!sodium_is_zero(reply->place, DIGEST_BYTES) &&
        memcmp(reply->place, errand->place, DIGEST_BYTES) != 0)
        return etcd_fail(FAULT_STRANGER, NULL);
    if (errand->offer.length > 0 ? reply->succeeded == reply->found : reply->succeeded)
        return etcd_fail(FAULT_NONSENSE, NULL);
    return FAULT_NONE;
}

/* ---- With all ---- */

static void note_trouble(struct etcd_client *client, enum etcd_fault fault, enum etcd_fault *worst)
{
    if (fault == FAULT_NONE || fault < *worst)
        return;
    client->most_telling = client->member;
    *worst = fault;
    snprintf(client->trouble, sizeof client->trouble, "%s %s", client->urls.each[client->member],
             failure_text());
}

static enum etcd_fault ask_in_turn(struct etcd_client *client, const char *path,
                                   const json_t *request, const struct ledger_errand *errand)
{
    enum etcd_fault worst = FAULT_NONE;

    for (size_t asked = 0; asked < client->urls.count; asked++) {
        enum etcd_fault fault = call(client, path, request);

        if (fault == FAULT_NONE)
            fault = check_reply(&client->reply, errand);
        if (fault == FAULT_NONE)
            return FAULT_NONE;
        note_trouble(client, fault, &worst);
        client->member = (client->member + 1) % client->urls.count;
    }

    /* One that has said something will not keep the next errand waiting. */
    client->member = client->most_telling;
    return worst;
}

/* A token names a place in etcd's log. After a wipe or a rollback, etcd would wait for its log to
 * get there before it answered. */
static void learn_from(struct etcd_client *client, enum etcd_fault fault)
{
    client->doubts = fault != FAULT_NONE;
    if (client->doubts)
        client->token[0] = '\0';
    if (fault != FAULT_SILENT)
        client->patience_ms = USUAL_PATIENCE_MS;
    else if (client->patience_ms < LONGEST_PATIENCE_MS)
        client->patience_ms *= 2;
}

/* Deleted values stay in etcd's history until then. If it fails the next one makes up for it, or
 * else etcd's own --auto-compaction-retention: later releases let only root compact. */
static void compact(struct etcd_client *client)
{
    json_t *request = etcd_compaction(client->reply.revision);

    call(client, PATH_COMPACTION, request);
    json_decref(request);
}

static json_t *request_for(const struct etcd_client *client, const struct ledger_errand *errand)
{
    if (errand->offer.length > 0)
        return etcd_offer(&errand->at, buffer_span(&errand->offer));
    return client->doubts ? etcd_trial(&errand->at, span_of_text("")) : etcd_read(&errand->at);
}

void etcd_run(struct etcd_client *client, const struct ledger_errand *errand,
              struct ledger_answer *answer)
{
    const char *path = errand->offer.length > 0 || client->doubts ? PATH_TRANSACTION : PATH_READ;
    const struct etcd_reply *reply = &client->reply;
    json_t *request = request_for(client, errand);
    enum etcd_fault fault = ask_in_turn(client, path, request, errand);

    json_decref(request);
    learn_from(client, fault);
    if (fault != FAULT_NONE) {
        *answer = (struct ledger_answer){client->trouble, .may_pass = fault == FAULT_SILENT ||
                                                                      fault == FAULT_NO_QUORUM};
    } else if (reply->succeeded) {
        *answer = (struct ledger_answer){.found = true, .value = buffer_span(&errand->offer)};
        if (errand->at.height % COMPACT_EVERY == 0)
            compact(client);
    } else {
        *answer =
            (struct ledger_answer){.found = reply->found, .value = buffer_span(&reply->value)};
    }
}

/* ---- Before an operator consents ---- */

static json_t *largest_trial(void)
{
    uint8_t *zeros = calloc(1, LEDGER_MAX_OFFER_BYTES);
    json_t *request = zeros ? etcd_trial(&(struct ledger_position){.term = 1},
                                         (struct span){zeros, LEDGER_MAX_OFFER_BYTES})
                            : NULL;

    free(zeros);
    return request;
}

static bool is_absence(enum etcd_fault fault)
{
    return fault <= FAULT_SILENT || fault == FAULT_NO_QUORUM;
}

static symphony_status survey_members(struct etcd_client *client, const json_t *trial,
                                      uint8_t place[DIGEST_BYTES])
{
    enum etcd_fault worst = FAULT_NONE;
    const char *answered = NULL;

    for (client->member = 0; client->member < client->urls.count; client->member++) {
        const char *url = client->urls.each[client->member];

        client->token[0] = '\0';

        enum etcd_fault fault = call(client, PATH_TRANSACTION, trial);
        if (fault == FAULT_NONE && sodium_is_zero(client->reply.place, DIGEST_BYTES))
            fault = etcd_fail(FAULT_NONSENSE, NULL);
        if (!is_absence(fault))
            return fail(SYMPHONY_E_CONFIG, "%s %s", url, failure_text());
        note_trouble(client, fault, &worst);
        if (fault != FAULT_NONE)
            continue;
        if (answered && memcmp(place, client->reply.place, DIGEST_BYTES) != 0)
            return fail(SYMPHONY_E_CONFIG, "%s and %s are not members of one etcd: leave one out",
                        answered, url);
        memcpy(place, client->reply.place, DIGEST_BYTES);
        answered = url;
    }
    return answered ? SYMPHONY_OK : fail(SYMPHONY_E_UNAVAILABLE, "%s", client->trouble);
}

symphony_status etcd_survey(struct etcd_client *client, struct etcd_survey *survey)
{
    json_t *trial = largest_trial();

    /* For each member a login and the trial. */
    client->patience_ms =
        (int)min_size(ETCD_SURVEY_MS / 2 / client->urls.count, LONGEST_PATIENCE_MS);
    client->trouble[0] = '\0';

    symphony_status status = survey_members(client, trial, survey->place);
    json_decref(trial);
    memcpy(survey->absent, client->trouble, sizeof survey->absent);
    client->member = 0;
    return status;
}
