/* Making a backup, and putting one in place. */
#include <errno.h>
#include <inttypes.h>
#include <sodium.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "command/setup_files.h"
#include "mpcd/mpcctl/backup_format.h"
#include "mpcd/mpcctl/mpcctl.h"

#define MAX_BACKUP_BYTES ((size_t)UINT32_MAX)

/* All that must be wiped, however a command ends. */
struct secrets {
    struct config config;
    struct identity backup_key;
    uint8_t store_key[SECRET_BYTES];
    struct store store;
    struct buffer config_text, policy, image, plain, file;
};

static symphony_status with_secrets(const struct invocation *call,
                                    symphony_status (*run)(const struct invocation *,
                                                           struct secrets *))
{
    struct secrets secrets = {0};
    struct buffer *buffers[] = {&secrets.config_text, &secrets.policy, &secrets.image,
                                &secrets.plain, &secrets.file};
    symphony_status status = run(call, &secrets);

    store_close(&secrets.store);
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    sodium_memzero(&secrets, sizeof secrets);
    return status;
}

static void describe(const struct backup *backup)
{
    time_t made = (time_t)backup->time;
    struct tm utc = {0};
    char text[64];

    gmtime_r(&made, &utc);
    strftime(text, sizeof text, "%FT%TZ", &utc);
    printf("party %u, %s, %" PRIu64 " objects, epoch %s, cluster %s\n", backup->party, text,
           backup->census.objects[OBJECT_LIVE], backup->census.epoch,
           cluster_fingerprint(&backup->cluster).text);
}

symphony_status run_backup_key(const struct invocation *call)
{
    uint8_t public_key[PUBLIC_KEY_BYTES];

    TRY(create_secret_file(call->options[OPTION_OUT], public_key));
    puts(public_key_text(public_key).hex);
    return SYMPHONY_OK;
}

/* In one transaction, so that the epoch is that of the copy. */
static symphony_status copy_store(struct secrets *secrets, struct census *census)
{
    const struct config *config = &secrets->config;

    if (access(config->store, R_OK) != 0)
        return fail(SYMPHONY_E_CONFIG, "cannot read the store %s: %s", config->store,
                    strerror(errno));
    TRY(store_open(&secrets->store, config->store, secrets->store_key, config->party));

    struct database *database = secrets->store.database;
    TRY(database_run(database, "BEGIN", NULL, NULL, NULL));
    TRY(store_census(database, census));
    TRY(database_copy(database, &secrets->image));
    return database_run(database, "COMMIT", NULL, NULL, NULL);
}

static symphony_status back_up(const struct invocation *call, struct secrets *secrets)
{
    struct config *config = &secrets->config;
    uint8_t to[PUBLIC_KEY_BYTES];
    struct census census;

    TRY(about(OPTION_TO, parse_hex_exactly(call->options[OPTION_TO], to, sizeof to)));
    TRY(config_read(config_path(call), config));
    TRY(config_read_secrets(config, secrets->store_key));
    TRY(read_file(config_path(call), MAX_INI_BYTES, &secrets->config_text));
    TRY(read_file(config->policy, MAX_INI_BYTES, &secrets->policy));
    TRY(copy_store(secrets, &census));

    struct backup backup = {config->party,
                            (uint64_t)time(NULL),
                            census,
                            config->cluster,
                            {config->identity.secret, SECRET_BYTES},
                            {secrets->store_key, SECRET_BYTES},
                            buffer_span(&secrets->config_text),
                            buffer_span(&secrets->policy),
                            buffer_span(&secrets->image)};
    TRY(about(OPTION_TO, backup_seal(&secrets->file, &backup, to)));
    TRY(create_file(call->options[OPTION_OUT], 0600, buffer_span(&secrets->file)));
    describe(&backup);
    return SYMPHONY_OK;
}

symphony_status run_backup(const struct invocation *call)
{
    return with_secrets(call, back_up);
}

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

/* A configuration or a policy that is there may be newer than the backup's, and stays. */
static symphony_status put_in_place(const char *path, const struct backup *backup,
                                    struct secrets *secrets)
{
    struct config *config = &secrets->config;

    if (is_wanted(path, 0755))
        TRY(create_file(path, 0644, backup->config));
    TRY(config_parse(path, config));
    if (config->party != backup->party)
        return fail(SYMPHONY_E_CONFIG,
                    "%s is that of party %u, and the backup that of party %u; two parties' shares "
                    "must never be on one host",
                    path, config->party, backup->party);
    TRY(check_secret(config->identity_file, backup->identity, secrets->store_key));
    TRY(check_secret(config->store_key, backup->store_key, secrets->store_key));
    TRY(check_no_store(config->store));

    if (is_wanted(config->identity_file, 0755))
        TRY(secret_write(config->identity_file, backup->identity.bytes));
    if (is_wanted(config->store_key, 0755))
        TRY(secret_write(config->store_key, backup->store_key.bytes));
    if (is_wanted(config->policy, 0755))
        TRY(create_file(config->policy, 0644, backup->policy));
    make_folders_for(config->store, 0700);
    return create_file(config->store, 0600, backup->store);
}

static symphony_status restore(const struct invocation *call, struct secrets *secrets)
{
    const char *in = call->options[OPTION_IN];
    uint8_t fingerprint[FINGERPRINT_BYTES];
    struct backup backup;

    TRY(about(OPTION_FINGERPRINT, parse_hex_exactly(call->options[OPTION_FINGERPRINT], fingerprint,
                                                    sizeof fingerprint)));
    TRY(identity_read(call->options[OPTION_KEY], &secrets->backup_key));
    TRY(in ? read_file(in, MAX_BACKUP_BYTES, &secrets->file)
           : read_descriptor(STDIN_FILENO, MAX_BACKUP_BYTES, &secrets->file));
    TRY(backup_open(&backup, &secrets->plain, buffer_span(&secrets->file), &secrets->backup_key,
                    fingerprint));
    describe(&backup);
    return call->options[OPTION_DRY_RUN] ? SYMPHONY_OK
                                         : put_in_place(config_path(call), &backup, secrets);
}

symphony_status run_restore(const struct invocation *call)
{
    return with_secrets(call, restore);
}
