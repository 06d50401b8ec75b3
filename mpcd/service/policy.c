#include "mpcd/service/policy.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "proto/ini.h"

static const struct name RIGHT_NAMES[] = {
    {"create", RIGHT_CREATE},
    {"import", RIGHT_IMPORT},
    {"delete", RIGHT_DELETE},
    {"list", RIGHT_LIST},
    {"encrypt", RIGHT_ENCRYPT},
    {"decrypt", RIGHT_DECRYPT},
    {"mac", RIGHT_MAC},
    {"verify", RIGHT_VERIFY},
    {"hash", RIGHT_HASH},
    {"seal", RIGHT_SEAL},
    {"unseal", RIGHT_UNSEAL},
    {"derive", RIGHT_DERIVE},
    {"wrap", RIGHT_WRAP},
    {"unwrap", RIGHT_UNWRAP},
    {"copy", RIGHT_COPY},
    {"update", RIGHT_UPDATE},
    {"read", RIGHT_READ},
    {"init", RIGHT_INIT},
    {"export", RIGHT_EXPORT},
    {"all", RIGHT_ANY & ~RIGHT_EXPORT},
    {NULL, 0},
};

struct grant {
    struct grant *next;
    uint32_t rights;
    bool after_login;
    char token[NAME_BYTES], name[NAME_BYTES]; /* patterns */
};

struct client {
    struct client *next;
    char name[NAME_BYTES];
    bool has_key;
    uint8_t public_key[PUBLIC_KEY_BYTES];
    struct grant *grants;
};

struct policy {
    struct client *clients; /* the last in the file comes first */
};

static const struct client *find_client(const struct policy *policy, const uint8_t *public_key)
{
    const struct client *client = policy->clients;

    while (client &&
           !(client->has_key && memcmp(client->public_key, public_key, PUBLIC_KEY_BYTES) == 0))
        client = client->next;
    return client;
}

static symphony_status add_client(struct policy *policy, const char *name)
{
    if (name_check("client", name) != SYMPHONY_OK)
        return fail(SYMPHONY_E_CONFIG, "write [client NAME]; %s", failure_text());
    for (const struct client *other = policy->clients; other; other = other->next)
        if (strcmp(other->name, name) == 0)
            return fail(SYMPHONY_E_CONFIG, "[client %s] stands twice: merge the two", name);

    struct client *client = calloc(1, sizeof *client);
    if (!client)
        return out_of_memory();
    snprintf(client->name, sizeof client->name, "%s", name);
    client->next = policy->clients;
    policy->clients = client;
    return SYMPHONY_OK;
}

static symphony_status set_key(struct policy *policy, struct client *client, const char *hex)
{
    TRY(parse_hex_exactly(hex, client->public_key, PUBLIC_KEY_BYTES));

    const struct client *other = find_client(policy, client->public_key);
    if (other)
        return fail(SYMPHONY_E_CONFIG, "[client %s] has this public_key too: merge the two",
                    other->name);
    client->has_key = true;
    return SYMPHONY_OK;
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

static symphony_status visit(void *context, const struct ini_line *line)
{
    struct policy *policy = context;

    if (!ini_section_is(line, "client"))
        return ini_unknown_section(line, "[client NAME]");
    if (!line->key)
        return add_client(policy, line->label);
    if (ini_key_is(line, "public_key"))
        return set_key(policy, policy->clients, line->value);
    if (ini_key_is(line, "allow"))
        return add_grant(policy->clients, line->value);
    return ini_unknown_key(line, "public_key and allow");
}

symphony_status policy_read(const char *path, struct policy **policy)
{
    struct policy *read = calloc(1, sizeof *read);
    if (!read)
        return out_of_memory();

    symphony_status status = ini_read(path, "allow", visit, read);
    for (const struct client *client = read->clients; client; client = client->next)
        if (status == SYMPHONY_OK && !client->has_key)
            status =
                fail(SYMPHONY_E_CONFIG, "%s: [client %s] needs a public_key", path, client->name);
    if (status == SYMPHONY_OK)
        *policy = read;
    else
        policy_free(read);
    return status;
}

void policy_free(struct policy *policy)
{
    while (policy && policy->clients) {
        struct client *client = policy->clients;

        while (client->grants) {
            struct grant *grant = client->grants;
            client->grants = grant->next;
            free(grant);
        }
        policy->clients = client->next;
        free(client);
    }
    free(policy);
}

symphony_status policy_knows(const struct policy *policy, const uint8_t client[PUBLIC_KEY_BYTES])
{
    if (find_client(policy, client))
        return SYMPHONY_OK;
    return fail(SYMPHONY_E_DENIED,
                "this client is not in its policy; its operator must add a [client NAME] section "
                "with public_key = %s",
                public_key_text(client).hex);
}

/* Describes no failure. */
static symphony_status judge(const struct client *client, enum right rights, const char *token,
                             const char *name)
{
    symphony_status status = SYMPHONY_E_DENIED;

    for (const struct grant *grant = client->grants; grant && status != SYMPHONY_OK;
         grant = grant->next)
        if ((grant->rights & rights) && (!token || fnmatch(grant->token, token, 0) == 0) &&
            (!name || fnmatch(grant->name, name, 0) == 0))
            status = grant->after_login ? SYMPHONY_E_LOGIN : SYMPHONY_OK;
    return status;
}

symphony_status policy_allows(const struct policy *policy, const uint8_t client[PUBLIC_KEY_BYTES],
                              enum right rights, const char *token, const char *name)
{
    const struct client *known = find_client(policy, client);
    if (!known)
        return policy_knows(policy, client);

    symphony_status status = judge(known, rights, token, name);
    if (status == SYMPHONY_OK)
        return status;
    if (status == SYMPHONY_E_LOGIN)
        return fail(status, "its policy allows this only after a login to the token");
    return fail(SYMPHONY_E_DENIED,
                "its policy has no line 'allow = %s on %s/%s' for [client %s]; ask its operator",
                rights == RIGHT_ANY ? "..." : name_of(RIGHT_NAMES, rights), token ? token : "*",
                name ? name : "*", known->name);
}

bool policy_exposes(const struct policy *policy, const struct object *from, const struct object *to)
{
    for (const struct client *client = policy->clients; client; client = client->next)
        if (judge(client, RIGHT_EXPORT, to->token, to->name) != SYMPHONY_E_DENIED &&
            judge(client, RIGHT_EXPORT, from->token, from->name) == SYMPHONY_E_DENIED)
            return true;
    return false;
}
