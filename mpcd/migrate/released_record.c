#include "mpcd/migrate/released_record.h"

#include "proto/digest.h"

void released_commitment(uint8_t commitment[DIGEST_BYTES], const struct released_record *record,
                         unsigned side)
{
    struct digest digest;

    digest_begin(&digest, "symphony share commitment");
    digest_add(&digest, record->salts[side], SALT_BYTES);
    digest_add(&digest, record->object.id, ID_BYTES);
    digest_add(&digest, record->object.run, ID_BYTES);
    digest_add(&digest, record->shares[side], record->object.rules.bytes);
    digest_end(&digest, commitment, DIGEST_BYTES);
}

void released_seal(struct buffer *metadata, struct buffer *sealed, const struct row_key *key,
                   const struct released_record *record)
{
    struct buffer secrets = {0};

    put_object(metadata, &record->object);
    for (unsigned side = 0; side < SIDES; side++) {
        put_bytes(&secrets, record->shares[side], record->object.rules.bytes);
        put_bytes(&secrets, record->salts[side], SALT_BYTES);
    }
    put_bytes(&secrets, record->commitment, DIGEST_BYTES);
    sealed->failed |= metadata->failed || secrets.failed;
    seal_row(sealed, key, buffer_span(metadata), buffer_span(&secrets));
    buffer_free(&secrets);
}

static bool get_record(struct released_record *record, struct reader metadata,
                       struct reader secrets)
{
    get_object(&metadata, &record->object);
    if (!reader_done(&metadata) || record->object.rules.bytes > sizeof record->shares[0])
        return false;
    for (unsigned side = 0; side < SIDES; side++) {
        get_bytes(&secrets, record->shares[side], record->object.rules.bytes);
        get_bytes(&secrets, record->salts[side], SALT_BYTES);
    }
    get_bytes(&secrets, record->commitment, DIGEST_BYTES);
    return reader_done(&secrets);
}

bool released_unseal(struct released_record *record, const struct row_key *key,
                     struct span metadata, struct span sealed)
{
    struct buffer secrets = {0};

    *record = (struct released_record){0};
    bool sound = unseal_row(&secrets, key, metadata, sealed) &&
                 get_record(record, reader_of(metadata), reader_of(buffer_span(&secrets)));
    buffer_free(&secrets);
    return sound;
}
