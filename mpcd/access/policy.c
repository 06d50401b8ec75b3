#include "mpcd/access/policy.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mpcd/access/policy_file.h"
#include "proto/health.h"

struct policy {
    pthread_mutex_t lock;
    pthread_mutex_t reloading; /* so that an older reading never replaces a newer one */
    struct clients clients;
};

symphony_status policy_read(const char *path, struct policy **policy)
{
    struct clients clients;

    TRY(clients_read(path, &clients));
    if (!(*policy = malloc(sizeof **policy))) {
        clients_free(&clients);
        return out_of_memory();
    }
    **policy = (struct policy){PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER, clients};
    return SYMPHONY_OK;
}

static void carry_over(struct rate *to, const struct rate *from)
{
    to->used = from->amount > 0 ? from->used : 0;
    to->since = from->since;
}

/* Puts `clients` in force, and gives back those that were. */
static struct clients exchange(struct policy *policy, struct clients clients)
{
    pthread_mutex_lock(&policy->lock);
    struct clients old = policy->clients;

    for (struct client *client = clients.list; client; client = client->next) {
        const struct client *before = find_client(&old, client->public_key);

        if (before) {
            carry_over(&client->operations, &before->operations);
            carry_over(&client->bytes, &before->bytes);
            carry_over(&client->requests, &before->requests);
            client->tags_paid = before->tags_paid;
        }
    }
    policy->clients = clients;
    pthread_mutex_unlock(&policy->lock);
    return old;
}

symphony_status policy_reload(struct policy *policy, const char *path)
{
    struct clients clients;

    pthread_mutex_lock(&policy->reloading);
    symphony_status status = clients_read(path, &clients);
    if (status == SYMPHONY_OK)
        clients = exchange(policy, clients);
    pthread_mutex_unlock(&policy->reloading);
    clients_free(&clients);
    return status;
}

void policy_free(struct policy *policy)
{
    if (policy)
        clients_free(&policy->clients);
    free(policy);
}

void policy_visit(struct policy *policy, client_visitor *visit, void *context)
{
    /* Only a reload changes names, keys and grants, so requests need not wait for this. */
    pthread_mutex_lock(&policy->reloading);
    for (const struct client *client = policy->clients.list; client; client = client->next)
        visit(context, client);
    pthread_mutex_unlock(&policy->reloading);
}

/* Takes the lock, and gives the client or NULL. */
static struct client *enter(struct policy *policy, const uint8_t public_key[PUBLIC_KEY_BYTES])
{
    pthread_mutex_lock(&policy->lock);
    return find_client(&policy->clients, public_key);
}

static symphony_status leave(struct policy *policy, symphony_status status)
{
    pthread_mutex_unlock(&policy->lock);
    return status;
}

static symphony_status unknown(const uint8_t public_key[PUBLIC_KEY_BYTES])
{
    return fail(SYMPHONY_E_DENIED,
                "this client is not in its policy; its operator must run `mpcctl enrol NAME "
                "--public-key %s --allow ...`",
                public_key_text(public_key).hex);
}

symphony_status policy_knows(struct policy *policy, const uint8_t client[PUBLIC_KEY_BYTES])
{
    return leave(policy, enter(policy, client) ? SYMPHONY_OK : unknown(client));
}

void policy_name_of(struct policy *policy, const uint8_t client[PUBLIC_KEY_BYTES],
                    char name[NAME_BYTES])
{
    const struct client *known = enter(policy, client);

    name[0] = '\0';
    if (known)
        memcpy(name, known->name, NAME_BYTES);
    leave(policy, SYMPHONY_OK);
}

static bool covers(const char *pattern, const char *name)
{
    if (name && strcmp(name, WHOLE_TOKEN) == 0)
        return pattern[strspn(pattern, "*")] == '\0';
    return !name || fnmatch(pattern, name, 0) == 0;
}

/* Describes no failure. */
static symphony_status judge(const struct client *client, enum right rights, const char *token,
                             const char *name)
{
    symphony_status status = SYMPHONY_E_DENIED;

    for (const struct grant *grant = client->grants; grant && status != SYMPHONY_OK;
         grant = grant->next)
        if ((grant->rights & rights) && (!token || fnmatch(grant->token, token, 0) == 0) &&
            covers(grant->name, name))
            status = grant->after_login ? SYMPHONY_E_LOGIN : SYMPHONY_OK;
    return status;
}

symphony_status policy_allows(struct policy *policy, const uint8_t client[PUBLIC_KEY_BYTES],
                              enum right rights, const char *token, const char *name)
{
    const struct client *known = enter(policy, client);
    symphony_status status = known ? judge(known, rights, token, name) : unknown(client);

    if (status == SYMPHONY_E_LOGIN)
        describe_failure("its policy allows this only after a login to the token");
    if (status == SYMPHONY_E_DENIED && known)
        describe_failure(
            "its policy has no line 'allow = %s on %s/%s' for [client %s]; ask its operator",
            rights == RIGHT_ANY ? "..." : name_of(RIGHT_NAMES, rights), token ? token : "*",
            name ? name : "*", known->name);
    return leave(policy, status);
}

/* Each token has its own PIN, so a login to one is no stand-in for a login to another. */
static bool gains(const struct client *client, enum right right, const struct object *from,
                  const struct object *to)
{
    bool same_token = strcmp(from->token, to->token) == 0;
    symphony_status before = judge(client, right, from->token, from->name);
    symphony_status after = judge(client, right, to->token, to->name);

    if (before == SYMPHONY_OK || after == SYMPHONY_E_DENIED)
        return false;
    return before != after || !same_token;
}

bool policy_exposes(struct policy *policy, enum right right, const struct object *from,
                    const struct object *to)
{
    bool exposes = false;

    pthread_mutex_lock(&policy->lock);
    for (const struct client *client = policy->clients.list; client; client = client->next)
        exposes |= gains(client, right, from, to);
    pthread_mutex_unlock(&policy->lock);
    return exposes;
}

static symphony_status judge_tag(const struct client *client, size_t bytes)
{
    uint64_t least = client->min_tag_bytes ? client->min_tag_bytes : SAFE_TAG_BYTES;

    if (bytes >= least)
        return SYMPHONY_OK;
    return fail(
        SYMPHONY_E_DENIED,
        "a client that may only check tags could guess one of %zu bytes, so it needs %" PRIu64
        "; make the key with --min-tag-bytes %zu, or ask its operator for the line "
        "'min_tag_bytes = %zu' in [client %s]",
        bytes, least, bytes, bytes, client->name);
}

symphony_status policy_allows_tag(struct policy *policy, const uint8_t client[PUBLIC_KEY_BYTES],
                                  size_t bytes)
{
    const struct client *known = enter(policy, client);

    return leave(policy, known ? judge_tag(known, bytes) : unknown(client));
}

static symphony_status within(const struct client *client, struct rate *rate, uint64_t amount,
                              const char *what)
{
    if (rate_has_room(rate, amount, clock_ms()))
        return SYMPHONY_OK;
    return fail(SYMPHONY_E_DENIED,
                "its policy gives [client %s] %" PRIu64
                " %s per %s; slow down, or ask its operator for more",
                client->name, rate->amount, what, rate_period(rate));
}

static symphony_status take_charge(struct client *client, struct charge charge)
{
    bool paid = charge.kind == CHARGE_TAG && client->tags_paid > 0;
    uint64_t operations = paid ? 0 : charge.operations;

    TRY(within(client, &client->operations, operations, "operations"));
    TRY(within(client, &client->bytes, charge.bytes, "bytes"));
    client->operations.used += (double)operations;
    client->bytes.used += (double)charge.bytes;
    client->tags_paid -= paid;
    if (charge.kind == CHARGE_PAYS_FOR_TAG && client->tags_paid < client->operations.amount)
        client->tags_paid++;
    return SYMPHONY_OK;
}

symphony_status policy_charge(struct policy *policy, const uint8_t client[PUBLIC_KEY_BYTES],
                              struct charge charge)
{
    struct client *known = enter(policy, client);

    return leave(policy, known ? take_charge(known, charge) : unknown(client));
}

static symphony_status count_request(struct client *client)
{
    struct rate *rate = &client->requests;

    if (!rate_has_room(rate, 1, clock_ms()))
        return fail(SYMPHONY_E_UNAVAILABLE,
                    "the rate of [client %s] leaves it %" PRIu64 " requests per %s, lookups and "
                    "refused ones included; slow down, or ask its operator for more",
                    client->name, rate->amount, rate_period(rate));
    rate->used++;
    return SYMPHONY_OK;
}

symphony_status policy_count_request(struct policy *policy, const uint8_t client[PUBLIC_KEY_BYTES])
{
    struct client *known = enter(policy, client);

    return leave(policy, known ? count_request(known) : SYMPHONY_OK);
}

void put_grants(struct buffer *buffer, struct policy *policy,
                const uint8_t client[PUBLIC_KEY_BYTES])
{
    const struct client *known = enter(policy, client);

    for (const struct grant *grant = known ? known->grants : NULL; grant; grant = grant->next) {
        for (uint32_t right = 1; right < RIGHT_ANY; right *= 2) {
            char line[MAX_GRANT_BYTES];

            snprintf(line, sizeof line, "%s on %s/%s%s", name_of(RIGHT_NAMES, right), grant->token,
                     grant->name, grant->after_login ? " after login" : "");
            if ((grant->rights & right) && buffer->length < MAX_GRANTS_BYTES)
                put_text(buffer, line);
        }
    }
    leave(policy, SYMPHONY_OK);
}
