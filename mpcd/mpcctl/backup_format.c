#include "mpcd/mpcctl/backup_format.h"

#include <sodium.h>
#include <string.h>

#define MAGIC "SYMBACK"
#define BACKUP_VERSION 1

symphony_status backup_seal(struct buffer *file, const struct backup *backup,
                            const uint8_t public_key[PUBLIC_KEY_BYTES])
{
    struct buffer plain = {0};

    put_u8(&plain, (uint8_t)backup->party);
    put_u64(&plain, backup->time);
    put_text(&plain, backup->census.epoch);
    put_u64(&plain, backup->census.objects[OBJECT_LIVE]);
    for (unsigned party = 0; party < PARTIES; party++)
        put_bytes(&plain, backup->cluster.members[party].public_key, PUBLIC_KEY_BYTES);
    put_bytes(&plain, backup->identity.bytes, SECRET_BYTES);
    put_bytes(&plain, backup->store_key.bytes, SECRET_BYTES);
    put_blob(&plain, backup->config);
    put_blob(&plain, backup->policy);
    put_blob(&plain, backup->store);

    put_bytes(file, MAGIC, strlen(MAGIC));
    put_u8(file, BACKUP_VERSION);

    uint8_t *box = put_space(file, crypto_box_SEALBYTES + plain.length);
    symphony_status status = box && !plain.failed ? SYMPHONY_OK : out_of_memory();
    if (status == SYMPHONY_OK && crypto_box_seal(box, plain.bytes, plain.length, public_key) != 0)
        status = fail(SYMPHONY_E_USAGE, "that is not a usable public key");
    buffer_free(&plain);
    return status;
}

static bool get_backup(struct reader reader, struct backup *backup)
{
    *backup = (struct backup){.party = get_u8(&reader)};
    backup->time = get_u64(&reader);
    get_text(&reader, backup->census.epoch, sizeof backup->census.epoch);
    backup->census.objects[OBJECT_LIVE] = get_u64(&reader);
    for (unsigned party = 0; party < PARTIES; party++)
        get_bytes(&reader, backup->cluster.members[party].public_key, PUBLIC_KEY_BYTES);
    backup->identity = get_span(&reader, SECRET_BYTES);
    backup->store_key = get_span(&reader, SECRET_BYTES);
    backup->config = get_blob(&reader);
    backup->policy = get_blob(&reader);
    backup->store = get_blob(&reader);
    return reader_done(&reader) && backup->party < PARTIES;
}

static bool is_authentic(const struct backup *backup, const uint8_t fingerprint[FINGERPRINT_BYTES])
{
    uint8_t public_key[PUBLIC_KEY_BYTES];

    crypto_scalarmult_base(public_key, backup->identity.bytes);
    return cluster_find(&backup->cluster, public_key) == backup->party &&
           memcmp(cluster_fingerprint(&backup->cluster).bytes, fingerprint, FINGERPRINT_BYTES) == 0;
}

symphony_status backup_open(struct backup *backup, struct buffer *plain, struct span file,
                            const struct identity *key,
                            const uint8_t fingerprint[FINGERPRINT_BYTES])
{
    struct reader reader = reader_of(file);
    struct span magic = get_span(&reader, strlen(MAGIC));
    unsigned version = get_u8(&reader);
    struct span box = reader.rest;

    if (!span_equal(magic, span_of_text(MAGIC)) || box.length < crypto_box_SEALBYTES)
        return fail(SYMPHONY_E_VERDICT, "that is not a backup that `mpcctl backup` wrote");
    if (version != BACKUP_VERSION)
        return fail(SYMPHONY_E_VERDICT,
                    "the backup has format %u, and this mpcctl reads %d: upgrade it", version,
                    BACKUP_VERSION);

    uint8_t *opened = put_space(plain, box.length - crypto_box_SEALBYTES);
    if (!opened)
        return out_of_memory();
    if (crypto_box_seal_open(opened, box.bytes, box.length, key->public_key, key->secret) != 0 ||
        !get_backup(reader_of(buffer_span(plain)), backup))
        return fail(SYMPHONY_E_VERDICT, "the backup is damaged, or was made for another key");
    if (!is_authentic(backup, fingerprint))
        return fail(SYMPHONY_E_VERDICT,
                    "no party of the cluster with that fingerprint made this backup: it is forged, "
                    "or from before or after a party was replaced");
    return SYMPHONY_OK;
}
