/* Enrolling, limiting and revoking: a change to the policy file, a line in the audit log, and a
 * reload. */
#include <string.h>

#include "mpcd/access/policy_file.h"
#include "mpcd/mpcctl/mpcctl.h"
#include "mpcd/mpcctl/policy_edit.h"

/* Takes the policy's lock, and finds the operand there by name or public key. `found` keeps no
 * grants, and has no key if there is no such client. */
static symphony_status begin(const struct invocation *call, struct config *config,
                             struct client *found)
{
    struct clients clients;
    uint8_t key[PUBLIC_KEY_BYTES];

    TRY(config_parse(config_path(call), config));
    TRY(lock_for_change(config->policy));
    TRY(clients_read(config->policy, &clients));

    const struct client *client = parse_hex_exactly(call->operand, key, sizeof key) == SYMPHONY_OK
                                      ? find_client(&clients, key)
                                      : NULL;
    if (!client)
        client = find_client_named(&clients, call->operand);
    *found = client ? *client : (struct client){0};
    clients_free(&clients);
    return SYMPHONY_OK;
}

static symphony_status begin_with_known(const struct invocation *call, struct config *config,
                                        struct client *found)
{
    TRY(begin(call, config, found));
    if (!found->has_key)
        return fail(SYMPHONY_E_USAGE, "%s has no client with that name or public key",
                    config->policy);
    return SYMPHONY_OK;
}

/* A grant can wait for the daemon to start. Whoever revokes must know that it is not in force. */
static symphony_status put_in_force(struct report *report, const struct config *config,
                                    bool can_wait)
{
    symphony_status status = ask_daemon(config, "reload");

    report_set(report, "in_force", json_boolean(status == SYMPHONY_OK));
    if (status == SYMPHONY_E_UNAVAILABLE && can_wait) {
        report_say(report, "The daemon did not answer. It reads the policy when it starts.\n");
        return SYMPHONY_OK;
    }
    return status == SYMPHONY_OK
               ? status
               : fail(status,
                      "%s is changed, but not in force until the daemon starts or reloads: %s",
                      config->policy, failure_text());
}

/* The policy has changed, so each step is taken even if one before it failed. `recorded` is how
 * the record of revocations fared. */
static symphony_status finish(struct report *report, const struct config *config,
                              struct audit_note note, symphony_status recorded, bool can_wait)
{
    char cause[FAILURE_TEXT_BYTES];

    snprintf(cause, sizeof cause, "it is done, but not on record: %s", failure_text());
    if (audit_command(config, note) != SYMPHONY_OK) {
        recorded = SYMPHONY_E_SYSTEM;
        snprintf(cause, sizeof cause, "%s", failure_text());
    }
    report_join(report, json_pack("{so ss}", "client", json_text(note.client), "public_key",
                                  public_key_text(note.public_key).hex));
    TRY(put_in_force(report, config, can_wait));
    return recorded == SYMPHONY_OK ? recorded : fail(recorded, "%s", cause);
}

/* `detail` gets the settings as the audit log is to show them. */
static symphony_status read_settings(const struct invocation *call, struct client_edit *edit,
                                     char detail[MAX_AUDIT_DETAIL])
{
    const struct {
        unsigned option;
        const char *key, **value;
    } settings[] = {{OPTION_RATE, "rate", &edit->rate},
                    {OPTION_VOLUME, "volume", &edit->volume},
                    {OPTION_ALLOW, "allow", &edit->allow}};

    detail[0] = '\0';
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const char *value = *settings[i].value = call->options[settings[i].option];
        size_t length = strlen(detail);

        if (!value)
            continue;
        if (ini_check_value(value) != SYMPHONY_OK)
            return about(settings[i].option, fail(SYMPHONY_E_USAGE, "%s%s", failure_text(),
                                                  settings[i].option == OPTION_ALLOW
                                                      ? "; to add another grant, enrol again"
                                                      : ""));
        snprintf(detail + length, MAX_AUDIT_DETAIL - length, "%s%s:%s", length > 0 ? "+" : "",
                 settings[i].key, value);
    }
    return SYMPHONY_OK;
}

symphony_status run_enrol(const struct invocation *call)
{
    uint8_t key[PUBLIC_KEY_BYTES];
    char detail[MAX_AUDIT_DETAIL];
    struct client_edit edit = {0};
    struct config config;
    struct client known;

    TRY(name_check("client", call->operand));
    TRY(about(OPTION_PUBLIC_KEY,
              parse_hex_exactly(call->options[OPTION_PUBLIC_KEY], key, sizeof key)));
    TRY(read_settings(call, &edit, detail));
    TRY(begin(call, &config, &known));
    if (known.has_key && memcmp(known.public_key, key, sizeof key) != 0)
        return fail(SYMPHONY_E_EXISTS,
                    "client '%s' has another public key: revoke it first, or choose another name",
                    known.name);

    const char *name = known.has_key ? known.name : call->operand;
    struct key_text text = public_key_text(key);
    edit.public_key = known.has_key ? NULL : text.hex;
    TRY(policy_edit_client(config.policy, name, edit));

    /* One more grant for a client that an old copy brought back is no decision to have it back. */
    return finish(call->report, &config, (struct audit_note){"enrol", name, key, detail},
                  known.has_key ? SYMPHONY_OK : record_readmission(&config, key), true);
}

symphony_status run_limit(const struct invocation *call)
{
    char detail[MAX_AUDIT_DETAIL];
    struct client_edit edit = {0};
    struct config config;
    struct client known;

    TRY(read_settings(call, &edit, detail));
    if (!edit.rate && !edit.volume)
        return fail(SYMPHONY_E_USAGE, "give --rate, --volume or both");
    TRY(begin_with_known(call, &config, &known));
    TRY(policy_edit_client(config.policy, known.name, edit));
    return finish(call->report, &config,
                  (struct audit_note){"limit", known.name, known.public_key, detail}, SYMPHONY_OK,
                  true);
}

/* The client must be left with no three hosts, although one of those that refuse it may cheat. */
static void say_who_must_follow(struct report *report, unsigned hosts)
{
    report_set(report, "revocations_needed", json_count(hosts > PARTIES ? hosts - 2 : 0));
    if (hosts > PARTIES)
        report_say(
            report,
            "The client can use other hosts until %u more of the %u operators revoke it too.\n",
            hosts - 2, hosts);
    else
        report_say(report,
                   "With three hosts one refusal shuts the client out. The other operators should "
                   "revoke it too.\n");
}

symphony_status run_revoke(const struct invocation *call)
{
    struct config config;
    struct client known;

    TRY(begin_with_known(call, &config, &known));
    TRY(policy_remove_client(config.policy, known.name));
    say_who_must_follow(call->report, hosts_count(config.cluster.hosts));
    return finish(call->report, &config,
                  (struct audit_note){"revoke", known.name, known.public_key},
                  record_revocation(&config, known.public_key), false);
}
