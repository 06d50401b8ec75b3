#include "mpcd/store/record.h"

#include "mpcd/store/database.h"
#include "mpcd/store/sealing.h"
#include "proto/digest.h"

void commit_to_share(uint8_t commitment[DIGEST_BYTES], const struct record *record, unsigned side)
{
    struct digest digest;

    digest_begin(&digest, "symphony share commitment");
    digest_add(&digest, record->salts[side], SALT_BYTES);
    digest_add(&digest, record->object.id, ID_BYTES);
    digest_add(&digest, record->object.run, ID_BYTES);
    digest_add(&digest, record->shares[side], record->object.rules.bytes);
    digest_end(&digest, commitment, DIGEST_BYTES);
}

static struct buffer associated_data(const struct row_key *key, struct span metadata)
{
    struct buffer associated = {0};

    put_text(&associated, "symphony store");
    put_u8(&associated, STORE_FORMAT_VERSION);
    put_u8(&associated, (uint8_t)key->host);
    put_blob(&associated, metadata);
    return associated;
}

void seal_row(struct buffer *sealed, const struct row_key *key, struct span metadata,
              struct span plain)
{
    struct buffer associated = associated_data(key, metadata);

    sealed->failed |= associated.failed;
    seal(sealed, key->key, buffer_span(&associated), plain);
    buffer_free(&associated);
}

bool unseal_row(struct buffer *plain, const struct row_key *key, struct span metadata,
                struct span sealed)
{
    struct buffer associated = associated_data(key, metadata);
    bool opened = !associated.failed && unseal(plain, key->key, buffer_span(&associated), sealed);

    buffer_free(&associated);
    return opened;
}

void seal_record(struct buffer *metadata, struct buffer *sealed, const struct row_key *key,
                 const struct record *record)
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

static bool get_record(struct record *record, struct reader metadata, struct reader secrets)
{
    get_object(&metadata, &record->object);
    if (!reader_done(&metadata))
        return false;
    for (unsigned side = 0; side < SIDES; side++) {
        get_bytes(&secrets, record->shares[side], record->object.rules.bytes);
        get_bytes(&secrets, record->salts[side], SALT_BYTES);
    }
    get_bytes(&secrets, record->commitment, DIGEST_BYTES);
    return reader_done(&secrets);
}

bool unseal_record(struct record *record, const struct row_key *key, struct span metadata,
                   struct span sealed)
{
    struct buffer secrets = {0};

    *record = (struct record){0};
    bool sound = unseal_row(&secrets, key, metadata, sealed) &&
                 get_record(record, reader_of(metadata), reader_of(buffer_span(&secrets)));
    buffer_free(&secrets);
    return sound;
}
