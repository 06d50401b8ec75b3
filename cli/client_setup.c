/* symphony client create and update: a folder with an identity and a client.conf. */
#include <sodium.h>
#include <unistd.h>

#include "cli/cli.h"
#include "command/public_lines.h"
#include "command/setup_files.h"
#include "proto/object.h"

static symphony_status read_cluster(const struct invocation *call, struct cluster *cluster)
{
    unsigned named = 0;

    *cluster = (struct cluster){0};
    TRY(read_public_lines(call->options[OPTION_IN], cluster, &named));
    TRY(complete_public_lines(cluster));
    return confirm_fingerprint(call->report, cluster, call->options[OPTION_FINGERPRINT]);
}

static symphony_status file_in(const char *folder, const char *name, char path[PATH_MAX])
{
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX
               ? SYMPHONY_OK
               : fail(SYMPHONY_E_USAGE, "the folder's path is too long");
}

symphony_status run_client_create(const struct invocation *call)
{
    char config[PATH_MAX], identity[PATH_MAX];
    const char *token = call->options[OPTION_TOKEN] ? call->options[OPTION_TOKEN] : DEFAULT_TOKEN;
    uint8_t public_key[PUBLIC_KEY_BYTES];
    struct cluster cluster;

    TRY(about(OPTION_TOKEN, name_check("token", token)));
    TRY(file_in(call->operand, "client.conf", config));
    TRY(file_in(call->operand, "client.key", identity));
    if (access(config, F_OK) == 0 || access(identity, F_OK) == 0)
        return fail(SYMPHONY_E_EXISTS,
                    "%s has a client already; `symphony client update` gives it other parties",
                    call->operand);
    TRY(read_cluster(call, &cluster));
    make_folders_for(config, 0755);
    TRY(create_secret_file(identity, public_key));
    TRY(create_text_file(config, 0644, "[client]\nidentity = client.key\ntoken = %s\n", token));
    TRY(write_members(config, &cluster, cluster.hosts));
    report_say(call->report, "%s\n", public_key_text(public_key).hex);
    report_set(call->report, "public_key", json_text(public_key_text(public_key).hex));
    return SYMPHONY_OK;
}

symphony_status run_client_update(const struct invocation *call)
{
    char config[PATH_MAX];
    struct cluster cluster;

    TRY(file_in(call->operand, "client.conf", config));
    TRY(read_cluster(call, &cluster));
    TRY(write_members(config, &cluster, cluster.hosts));
    return remove_members(config, ALL_HOSTS & ~cluster.hosts);
}
