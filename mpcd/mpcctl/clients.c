/* Enrolling and revoking: a change to the policy file, and a reload. */
#include <stdlib.h>
#include <string.h>

#include "command/setup_files.h"
#include "mpcd/mpcctl/mpcctl.h"
#include "mpcd/service/policy_file.h"

static symphony_status check_policy(const char *path)
{
    struct clients clients;
    symphony_status status = clients_read(path, &clients);
    const char *cause = strstr(failure_text(), ": ");

    /* The cause begins with the name of a file that is about to be removed. */
    clients_free(&clients);
    return status == SYMPHONY_OK
               ? status
               : fail(status, "nothing is changed: %s", cause ? cause + 2 : failure_text());
}

static symphony_status change_policy(const struct config *config, const char *client,
                                     const char *text, bool replaces)
{
    TRY(change_ini_file(config->policy,
                        (struct ini_change){"client", client, text, replaces, check_policy}));

    symphony_status status = ask_daemon(config, "reload");

    /* A grant can wait for the daemon to start.
     * Whoever revokes must know that it is not in force. */
    if (status == SYMPHONY_E_UNAVAILABLE && !replaces) {
        puts("The daemon did not answer. It reads the policy when it starts.");
        return SYMPHONY_OK;
    }
    return status == SYMPHONY_OK
               ? status
               : fail(status,
                      "%s is changed, but not in force until the daemon starts or reloads: %s",
                      config->policy, failure_text());
}

/* Finds a client by its name or public key. `found` keeps no grants. */
static symphony_status look_up(const struct config *config, const char *wanted,
                               struct client *found)
{
    struct clients clients;
    uint8_t key[PUBLIC_KEY_BYTES];

    TRY(clients_read(config->policy, &clients));

    const struct client *client = parse_hex_exactly(wanted, key, sizeof key) == SYMPHONY_OK
                                      ? find_client(&clients, key)
                                      : NULL;
    if (!client)
        client = find_client_named(&clients, wanted);
    *found = client ? *client : (struct client){0};
    clients_free(&clients);
    return SYMPHONY_OK;
}

static symphony_status add_setting(FILE *text, const struct invocation *call, unsigned option,
                                   const char *key)
{
    const char *value = call->options[option];

    if (value && strpbrk(value, "\r\n"))
        return about(option,
                     fail(SYMPHONY_E_USAGE, "give one line; to add another grant, enrol again"));
    if (value)
        fprintf(text, "%s = %s\n", key, value);
    return SYMPHONY_OK;
}

static symphony_status write_settings(FILE *text, const struct invocation *call,
                                      const struct client *known)
{
    uint8_t key[PUBLIC_KEY_BYTES];

    TRY(name_check("client", call->operand));
    TRY(about(OPTION_PUBLIC_KEY,
              parse_hex_exactly(call->options[OPTION_PUBLIC_KEY], key, sizeof key)));
    if (known->has_key && memcmp(known->public_key, key, sizeof key) != 0)
        return fail(SYMPHONY_E_EXISTS,
                    "client '%s' has another public key: revoke it first, or choose another name",
                    known->name);
    if (!known->has_key)
        fprintf(text, "[client %s]\npublic_key = %s\n", call->operand, public_key_text(key).hex);
    TRY(add_setting(text, call, OPTION_ALLOW, "allow"));
    TRY(add_setting(text, call, OPTION_RATE, "rate"));
    return add_setting(text, call, OPTION_VOLUME, "volume");
}

symphony_status run_enrol(const struct invocation *call)
{
    struct config config;
    struct client known;
    char *text = NULL;
    size_t length = 0;

    TRY(config_parse(config_path(call), &config));
    TRY(look_up(&config, call->operand, &known));

    FILE *settings = open_memstream(&text, &length);
    symphony_status status = settings ? write_settings(settings, call, &known) : out_of_memory();
    if (settings && fclose(settings) != 0)
        status = out_of_memory();
    if (status == SYMPHONY_OK)
        status = change_policy(&config, call->operand, text, false);
    free(text);
    return status;
}

symphony_status run_revoke(const struct invocation *call)
{
    struct config config;
    struct client known;

    TRY(config_parse(config_path(call), &config));
    TRY(look_up(&config, call->operand, &known));
    if (!known.has_key)
        return fail(SYMPHONY_E_USAGE, "%s has no client with that name or public key",
                    config.policy);
    return change_policy(&config, known.name, "", true);
}
