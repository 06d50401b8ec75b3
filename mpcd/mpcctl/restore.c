/* Putting a backup in place. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "command/setup_files.h"
#include "mpcd/mpcctl/backup.h"
#include "mpcd/mpcctl/mpcctl.h"

/* All that must be wiped, however the command ends. */
struct restoring {
    struct identity key;
    struct backup_reader reader;
    struct config config;
    uint8_t scratch[SECRET_BYTES];
    bool has_secrets; /* they are in place */
};

static symphony_status check_secret(const char *path, struct span wanted,
                                    uint8_t scratch[SECRET_BYTES])
{
    if (access(path, F_OK) != 0)
        return SYMPHONY_OK;
    TRY(secret_read(path, scratch));
    if (sodium_memcmp(scratch, wanted.bytes, SECRET_BYTES) != 0)
        return fail(SYMPHONY_E_EXISTS,
                    "%s is another secret than the backup's: is this the right host? If so, move "
                    "its files away",
                    path);
    return SYMPHONY_OK;
}

/* A log that is left of another store would be taken for this one's. */
static symphony_status check_no_store(const char *store)
{
    static const char *const suffixes[] = {"", "-wal"};
    char path[PATH_MAX + 8];

    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        snprintf(path, sizeof path, "%s%s", store, suffixes[i]);
        if (access(path, F_OK) == 0)
            return fail(SYMPHONY_E_EXISTS, "%s exists: stop mpcd, and move that file away first",
                        path);
    }
    return SYMPHONY_OK;
}

static bool is_wanted(const char *path, mode_t folder_mode)
{
    make_folders_for(path, folder_mode);
    return access(path, F_OK) != 0;
}

static symphony_status check_host(const char *path, struct restoring *restoring)
{
    const struct backup *backup = &restoring->reader.backup;
    struct config *config = &restoring->config;

    TRY(config_parse(path, config));
    if (config->host != backup->host)
        return fail(SYMPHONY_E_CONFIG,
                    "%s is that of party %u, and the backup that of party %u; two parties' shares "
                    "must never be on one host",
                    path, config->host, backup->host);
    TRY(check_secret(config->identity_file, backup->identity, restoring->scratch));
    TRY(check_secret(config->store_key, backup->store_key, restoring->scratch));
    return check_no_store(config->store);
}

static symphony_status put_secrets_and_policy(struct restoring *restoring)
{
    const struct backup *backup = &restoring->reader.backup;
    const struct config *config = &restoring->config;

    if (is_wanted(config->identity_file, 0755))
        TRY(secret_write(config->identity_file, backup->identity.bytes));
    if (is_wanted(config->store_key, 0755))
        TRY(secret_write(config->store_key, backup->store_key.bytes));
    restoring->has_secrets = true;
    return is_wanted(config->policy, 0755) ? create_file(config->policy, 0644, backup->policy)
                                           : SYMPHONY_OK;
}

static symphony_status fill_store(struct output_file *file, struct backup_reader *reader)
{
    struct database *store = NULL;

    TRY(give_to_owner_of_folder(file));
    if (!draft_name(&file->draft, file->fd, file->target))
        return output_failure(file);
    TRY(database_open_scratch(file->draft.name, &store));

    symphony_status status = backup_fill_store(reader, store);
    database_close(store);
    return status;
}

/* Version 1 was made of damaged stores too. Such a backup may be the last copy of its sound rows.
 */
static symphony_status offer_damaged_store(struct restoring *restoring)
{
    char cause[FAILURE_TEXT_BYTES], path[PATH_MAX + 16];

    snprintf(cause, sizeof cause, "%s", failure_text());
    snprintf(path, sizeof path, "%s.damaged", restoring->config.store);
    TRY(put_secrets_and_policy(restoring));
    TRY(create_file(path, 0600, restoring->reader.image));
    return fail(SYMPHONY_E_VERDICT,
                "%s; if you have no better backup, take '.damaged' off the name of %s", cause,
                path);
}

/* The store comes last, and nothing comes before the whole backup has been verified. */
static symphony_status put_in_place(const char *path, struct restoring *restoring)
{
    const struct config *config = &restoring->config;
    struct output_file file;

    TRY(check_host(path, restoring));
    make_folders_for(config->store, 0700);

    symphony_status status = output_open(&file, config->store, OUTPUT_NEW);
    if (status == SYMPHONY_OK)
        status = fill_store(&file, &restoring->reader);
    if (status == SYMPHONY_OK)
        status = put_secrets_and_policy(restoring);
    status = output_close(&file, status);
    if (status == SYMPHONY_E_VERDICT && restoring->reader.image.length > 0)
        return offer_damaged_store(restoring);
    return status;
}

/* Of three hosts, each is in every trio. Of more, a trio can do without those that know better. */
static void warn_of_stale_trios(const struct backup *backup)
{
    if (hosts_count(backup->cluster.hosts) > PARTIES)
        fputs(
            "This party knows of no change since its backup. Start it only while every party that "
            "has kept its store is up and can be reached. Once it has caught up, have the "
            "operators "
            "begin a new term with `mpcctl sequencer`.\n",
            stderr);
}

/* A configuration or a policy that is there may be newer than the backup's, and stays. */
static symphony_status restore_to(const char *path, struct report *report,
                                  struct restoring *restoring)
{
    const struct backup *backup = &restoring->reader.backup;
    bool lacks_config = is_wanted(path, 0755);

    if (lacks_config)
        TRY(create_file(path, 0644, backup->config));

    symphony_status status = put_in_place(path, restoring);
    if (status == SYMPHONY_E_VERDICT && lacks_config && !restoring->has_secrets)
        unlink(path);
    TRY(status);
    backup_describe(report, backup);
    warn_of_stale_trios(backup);
    return audit_command(&restoring->config,
                         (struct audit_note){"restore", .detail = backup->census.epoch});
}

static symphony_status restore(const struct invocation *call, FILE *file,
                               struct restoring *restoring)
{
    struct fingerprint fingerprint;

    TRY(about(OPTION_FINGERPRINT,
              fingerprint_parse(call->options[OPTION_FINGERPRINT], &fingerprint)));
    TRY(identity_read(call->options[OPTION_KEY], &restoring->key));
    TRY(backup_open(&restoring->reader, file, &restoring->key, &fingerprint));
    if (!call->options[OPTION_DRY_RUN])
        return restore_to(config_path(call), call->report, restoring);
    TRY(backup_read_rows(&restoring->reader, NULL, NULL));
    backup_describe(call->report, &restoring->reader.backup);
    return SYMPHONY_OK;
}

symphony_status run_restore(const struct invocation *call)
{
    const char *in = call->options[OPTION_IN];
    FILE *file = in ? fopen(in, "rbe") : stdin;
    struct restoring restoring = {0};

    if (!file)
        return fail(SYMPHONY_E_CONFIG, "cannot read %s: %s", in, strerror(errno));

    symphony_status status = restore(call, file, &restoring);
    backup_close(&restoring.reader);
    sodium_memzero(&restoring, sizeof restoring);
    if (in)
        fclose(file);
    return status;
}
