#include "mpcd/service/config.h"

#include <string.h>

#include "proto/text.h"

#define DEFAULT_BULK_LANES 4

struct reading {
    struct config *config;
    char identity[PATH_MAX];
};

static symphony_status read_count(const char *text, unsigned least, unsigned most, unsigned *out)
{
    uint64_t number = 0;

    TRY(parse_number(text, least, most, &number));
    *out = (unsigned)number;
    return SYMPHONY_OK;
}

static symphony_status visit(void *context, const struct ini_line *line)
{
    struct reading *reading = context;
    struct config *config = reading->config;

    if (ini_section_is(line, "party"))
        return cluster_visit(&config->cluster, line);
    if (!ini_section_is(line, "daemon") || line->label[0])
        return ini_unknown_section(line, "[daemon] and [party 0] to [party 2]");
    if (!line->key)
        return SYMPHONY_OK;
    if (ini_key_is(line, "party"))
        return read_count(line->value, 0, PARTIES - 1, &config->party);
    if (ini_key_is(line, "bulk_lanes"))
        return read_count(line->value, 1, MAX_BULK_LANES, &config->bulk_lanes);
    if (ini_key_is(line, "listen"))
        return address_parse(line->value, &config->listen);
    if (ini_key_is(line, "identity"))
        return ini_path(line, reading->identity);
    if (ini_key_is(line, "store"))
        return ini_path(line, config->store);
    if (ini_key_is(line, "store_key"))
        return ini_path(line, config->store_key);
    if (ini_key_is(line, "policy"))
        return ini_path(line, config->policy);
    if (ini_key_is(line, "pid_file"))
        return ini_path(line, config->pid_file);
    return ini_unknown_key(
        line, "party, identity, store, store_key, policy, listen, pid_file and bulk_lanes");
}

static const char *first_missing(const struct reading *reading)
{
    const struct config *config = reading->config;

    if (config->party == PARTIES)
        return "party";
    if (!reading->identity[0])
        return "identity";
    if (!config->store[0])
        return "store";
    if (!config->store_key[0])
        return "store_key";
    return config->policy[0] ? NULL : "policy";
}

symphony_status config_read(const char *path, struct config *config)
{
    struct reading reading = {.config = config};

    *config = (struct config){.party = PARTIES, .bulk_lanes = DEFAULT_BULK_LANES};
    TRY(ini_read(path, NULL, visit, &reading));
    if (first_missing(&reading))
        return fail(SYMPHONY_E_CONFIG, "%s: [daemon] needs a line '%s = ...'", path,
                    first_missing(&reading));
    TRY(cluster_complete(&config->cluster, path));
    TRY(identity_read(reading.identity, &config->identity));
    if (cluster_find(&config->cluster, config->identity.public_key) != config->party)
        return fail(SYMPHONY_E_CONFIG,
                    "%s: the public_key of [party %u] is not that of %s, which is %s", path,
                    config->party, reading.identity,
                    public_key_text(config->identity.public_key).hex);
    if (!config->listen.text[0])
        config->listen = config->cluster.members[config->party].address;
    return SYMPHONY_OK;
}
