#include "mpcd/access/policy_file.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "proto/ini.h"

/* Room for the lookups and retries of a client that keeps to its rate, and for its start. */
#define REQUESTS_PER_OPERATION 10
#define SPARE_REQUESTS 1000

/* The trees hold pointers to a member of each client, so that a search needs only that member. */
static int by_key(const void *a, const void *b)
{
    return memcmp(a, b, PUBLIC_KEY_BYTES);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(a, b);
}

static struct client *client_at(char *const *node, size_t member)
{
    return node ? (struct client *)(*node - member) : NULL;
}

struct client *find_client(const struct clients *clients,
                           const uint8_t public_key[PUBLIC_KEY_BYTES])
{
    return client_at((char **)tfind(public_key, &clients->by_key, by_key),
                     offsetof(struct client, public_key));
}

struct client *find_client_named(const struct clients *clients, const char *name)
{
    return client_at((char **)tfind(name, &clients->by_name, by_name),
                     offsetof(struct client, name));
}

static symphony_status add_client(struct clients *clients, const char *name)
{
    if (name_check("client", name) != SYMPHONY_OK)
        return fail(SYMPHONY_E_CONFIG, "write [client NAME]; %s", failure_text());
    if (find_client_named(clients, name))
        return fail(SYMPHONY_E_CONFIG, "[client %s] stands twice: merge the two", name);

    struct client *client = calloc(1, sizeof *client);
    if (!client)
        return out_of_memory();
    snprintf(client->name, sizeof client->name, "%s", name);
    client->next = clients->list;
    clients->list = client;
    return tsearch(client->name, &clients->by_name, by_name) ? SYMPHONY_OK : out_of_memory();
}

static symphony_status set_key(struct clients *clients, struct client *client, const char *hex)
{
    TRY(parse_hex_exactly(hex, client->public_key, PUBLIC_KEY_BYTES));

    const struct client *other = find_client(clients, client->public_key);
    if (other)
        return fail(SYMPHONY_E_CONFIG, "[client %s] has this public_key too: merge the two",
                    other->name);
    client->has_key = true;
    return tsearch(client->public_key, &clients->by_key, by_key) ? SYMPHONY_OK : out_of_memory();
}

/* A pattern is a name in which * and ? may stand. */
static symphony_status set_pattern(char pattern[NAME_BYTES], const char *what, const char *text,
                                   size_t length)
{
    char example[NAME_BYTES + 1];

    snprintf(example, sizeof example, "%.*s", (int)min_size(length, NAME_BYTES), text);
    for (char *wild = example; (wild = strpbrk(wild, "*?"));)
        *wild = 'x';
    if (name_check(what, example) != SYMPHONY_OK)
        return fail(SYMPHONY_E_CONFIG, "'%.*s' is not one pattern: besides * and ?, %s",
                    (int)length, text, failure_text());
    snprintf(pattern, NAME_BYTES, "%.*s", (int)length, text);
    return SYMPHONY_OK;
}

/* OPERATION, ... on [TOKEN/]NAME [after login] */
static symphony_status add_grant(struct client *client, const char *text)
{
    struct grant *grant = calloc(1, sizeof *grant);
    char word[LIST_ITEM_BYTES];

    if (!grant)
        return out_of_memory();
    grant->next = client->grants;
    client->grants = grant;

    while (next_item(&text, word) && strcasecmp(word, "on") != 0) {
        uint32_t right = 0;
        TRY(parse_name(RIGHT_NAMES, "operation", word, &right));
        grant->rights |= right;
    }
    text += strspn(text, " \t");
    if (grant->rights == 0 || *text == '\0')
        return fail(SYMPHONY_E_CONFIG, "write 'allow = OPERATION, ... on TOKEN/NAME', such as "
                                       "'allow = encrypt, decrypt on symphony/app-*'");

    size_t length = strcspn(text, " \t");
    const char *rest = text + length, *slash = memchr(text, '/', length);
    grant->after_login = next_item(&rest, word) && strcasecmp(word, "after") == 0 &&
                         next_item(&rest, word) && strcasecmp(word, "login") == 0 && !*rest;
    if (!grant->after_login && text[length])
        return fail(SYMPHONY_E_CONFIG,
                    "'%s' is not one pattern, or one and the words 'after login'", text);

    const char *name = slash ? slash + 1 : text;
    TRY(set_pattern(grant->token, "token", slash ? text : DEFAULT_TOKEN,
                    slash ? (size_t)(slash - text) : strlen(DEFAULT_TOKEN)));
    return set_pattern(grant->name, "key", name, (size_t)(text + length - name));
}

static symphony_status set_rate(struct client *client, const char *text)
{
    TRY(rate_parse(text, false, &client->operations));
    client->requests = (struct rate){.amount = REQUESTS_PER_OPERATION * client->operations.amount,
                                     .period_ms = client->operations.period_ms,
                                     .spare = SPARE_REQUESTS};
    return SYMPHONY_OK;
}

static symphony_status visit(void *context, const struct ini_line *line)
{
    struct clients *clients = context;
    struct client *client = clients->list;

    if (!ini_section_is(line, "client"))
        return ini_unknown_section(line, "[client NAME]");
    if (!line->key)
        return add_client(clients, line->label);
    if (ini_key_is(line, "public_key"))
        return set_key(clients, client, line->value);
    if (ini_key_is(line, "allow"))
        return add_grant(client, line->value);
    if (ini_key_is(line, "rate"))
        return set_rate(client, line->value);
    if (ini_key_is(line, "volume"))
        return rate_parse(line->value, true, &client->bytes);
    if (ini_key_is(line, "min_tag_bytes"))
        return parse_number(line->value, 1, SAFE_TAG_BYTES, &client->min_tag_bytes);
    return ini_unknown_key(line, "public_key, allow, rate, volume and min_tag_bytes");
}

symphony_status clients_read(const char *path, struct clients *clients)
{
    *clients = (struct clients){0};

    symphony_status status = ini_read(path, "allow", visit, clients);
    for (const struct client *client = clients->list; client; client = client->next)
        if (status == SYMPHONY_OK && !client->has_key)
            status =
                fail(SYMPHONY_E_CONFIG, "%s: [client %s] needs a public_key", path, client->name);
    if (status != SYMPHONY_OK)
        clients_free(clients);
    return status;
}

static void leave_to_list(void *member)
{
    (void)member;
}

void clients_free(struct clients *clients)
{
    tdestroy(clients->by_key, leave_to_list);
    tdestroy(clients->by_name, leave_to_list);
    while (clients->list) {
        struct client *client = clients->list;

        while (client->grants) {
            struct grant *grant = client->grants;
            client->grants = grant->next;
            free(grant);
        }
        clients->list = client->next;
        free(client);
    }
    *clients = (struct clients){0};
}
