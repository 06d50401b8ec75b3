/* Every command and option of mpcctl, described once. */
#include "mpcd/mpcctl/mpcctl.h"

static const struct option_form FORMS[OPTIONS] = {
    [OPTION_CONFIG] = {"--config", "-c", "FILE",
                       "the daemon's configuration (default " DEFAULT_CONFIG ")"},
    [OPTION_JSON] = {"--json", NULL, NULL, "print JSON"},
    [OPTION_IN] = {"--in", "-i", "FILE", "read this instead of standard input"},
    [OPTION_OUT] = {"--out", "-o", "FILE", "write this, which must not exist"},
    [OPTION_PARTY] = {"--party", NULL, "N", "0 to 6, as agreed with the other operators"},
    [OPTION_ADDRESS] = {"--address", NULL, "HOST:PORT",
                        "where the peers and the clients reach this host"},
    [OPTION_LISTEN] = {"--listen", NULL, "HOST:PORT",
                       "where to listen (default: every address, on that port)"},
    [OPTION_FINGERPRINT] = {"--fingerprint", NULL, "HEX",
                            "the cluster's, as the operators confirmed it"},
    [OPTION_PUBLIC_KEY] = {"--public-key", NULL, "HEX", "as `symphony client create` printed it"},
    [OPTION_ALLOW] = {"--allow", NULL, "GRANT", "such as 'encrypt, decrypt on billing-*'"},
    [OPTION_RATE] = {"--rate", NULL, "N/PERIOD",
                     "the most operations, such as 100/second, or none"},
    [OPTION_VOLUME] = {"--volume", NULL, "SIZE/PERIOD",
                       "the most data, such as 10MB/hour, or none"},
    [OPTION_TO] = {"--to", NULL, "HEX", "the public key that `mpcctl backup-key` printed"},
    [OPTION_KEY] = {"--key", NULL, "FILE", "the secret that `mpcctl backup-key` wrote"},
    [OPTION_DRY_RUN] = {"--dry-run", NULL, NULL, "only check and describe, and change nothing"},
    [OPTION_SINCE] = {"--since", NULL, "TIME",
                      "leave out what was served before this, such as 2026-01-31T12:00 (UTC)"},
    [OPTION_UNTIL] = {"--until", NULL, "TIME", "leave out what was served from this on"},
    [OPTION_KEEPER] = {"--keeper", NULL, "N", "the party that is to put changes in order"},
    [OPTION_ETCD] = {"--etcd", NULL, "URL[,URL]...", "the members of an etcd that is to do that"},
    [OPTION_CA] = {"--ca", NULL, "FILE", "trust only this for etcd's certificates"},
    [OPTION_USER] = {"--user", NULL, "NAME", "this host's account in etcd"},
    [OPTION_PASSWORD_FILE] = {"--password-file", NULL, "FILE",
                              "its password, which is then kept in the store"},
    [OPTION_FORCE] = {"--force", NULL, NULL, "even if the cluster cannot spare this host"},
};

/* Every command reports, and most are about the daemon of one configuration. */
#define CONFIG (TAKES(CONFIG) | TAKES(JSON))

static const struct command COMMANDS[] = {
    {"init", NULL, TAKES(PARTY) | TAKES(ADDRESS), CONFIG | TAKES(LISTEN), run_init,
     "Make this party's secrets and files, and print its public line."},
    {"line", NULL, 0, CONFIG, run_line, "Print that line again."},
    {"join", NULL, 0, CONFIG | TAKES(IN) | TAKES(FINGERPRINT) | TAKES(DRY_RUN), run_join,
     "Read the public lines of all parties, and form the cluster."},
    {"replace", NULL, 0, CONFIG | TAKES(IN) | TAKES(FINGERPRINT), run_replace,
     "Read a peer's new public line, and consent to give it its shares. For three parties."},
    {"enrol", "NAME", TAKES(PUBLIC_KEY) | TAKES(ALLOW), CONFIG | TAKES(RATE) | TAKES(VOLUME),
     run_enrol, "Add a client to the policy, or a grant to a client."},
    {"limit", "CLIENT", 0, CONFIG | TAKES(RATE) | TAKES(VOLUME), run_limit,
     "Change the rate or the volume of a client, by its name or public key."},
    {"revoke", "CLIENT", 0, CONFIG, run_revoke,
     "Remove a client from the policy, by its name or public key."},
    {"status", NULL, 0, CONFIG, run_host_status,
     "Show how the daemon, its links, its store and its files are."},
    {"reload", NULL, 0, CONFIG, run_reload, "Make the daemon read its policy again."},
    {"drain", NULL, 0, CONFIG | TAKES(FORCE), run_drain,
     "Send clients to the other parties, and wait until this one can stop."},
    {"resume", NULL, 0, CONFIG, run_resume, "End a drain without a restart."},
    {"alarms", NULL, 0, CONFIG, run_alarms, "List the failed checks."},
    {"clear-alarms", NULL, 0, CONFIG, run_clear_alarms,
     "Forget them, so that the trios that they closed serve again."},
    {"clear-log-warning", NULL, 0, CONFIG, run_clear_log_warning,
     "Forget that the audit log was moved, deleted or changed."},
    {"unlock-pins", NULL, 0, CONFIG, run_unlock_pins, "Forget the wrong tries of every PIN."},
    {"sequencer", NULL, 0,
     CONFIG | TAKES(KEEPER) | TAKES(ETCD) | TAKES(CA) | TAKES(USER) | TAKES(PASSWORD_FILE),
     run_sequencer, "Consent to a new term in which this keeper, or etcd, puts changes in order."},
    {"audit watch", NULL, 0, CONFIG, run_audit_watch,
     "Print the lines of the audit log as they come. It may miss some.", .own_json = true},
    {"audit compare", "FILE", 0, TAKES(JSON) | TAKES(SINCE) | TAKES(UNTIL), run_audit_compare,
     "Check the chains of audit logs, and compare those of different parties.", .takes_rest = true},
    {"backup-key", NULL, TAKES(OUT), TAKES(JSON), run_backup_key,
     "Make a key for backups, on a machine that is kept offline."},
    {"backup", NULL, TAKES(TO) | TAKES(OUT), CONFIG, run_backup,
     "Write all that this party has, encrypted. The daemon may run meanwhile."},
    {"restore", NULL, TAKES(KEY) | TAKES(FINGERPRINT), CONFIG | TAKES(IN) | TAKES(DRY_RUN),
     run_restore, "Put a backup in place. It replaces no file."},
    {NULL},
};

static symphony_status run(const struct command *command, struct invocation *call)
{
    return command->run(call);
}

const struct program PROGRAM = {
    "mpcctl",
    8,
    "Sets up and controls one party of a Symphony cluster",
    "Run it on that party's host, as root. The operator's guide has the procedures.",
    COMMANDS,
    FORMS,
    OPTION_JSON,
    run,
};
