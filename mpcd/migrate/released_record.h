/* One version of an object as this host holds it, and its sealed form in a row of the store. */
#ifndef MPCD_STORE_RECORD_H
#define MPCD_STORE_RECORD_H

#include "mpcd/binary/secret.h"
#include "proto/identity.h"
#include "proto/object.h"

#define SALT_BYTES 32

struct record {
    struct object object;
    uint8_t shares[SIDES][SYMPHONY_MAX_KEY_BYTES];

    /* For rebuilding a lost host: the salts of the commitments to our two shares, and the
     * commitment to the share that we lack. */
    uint8_t salts[SIDES][SALT_BYTES];
    uint8_t commitment[DIGEST_BYTES];
};

static inline struct secret record_value(struct record *record)
{
    return (struct secret){{record->shares[0], record->shares[1]}, record->object.rules.bytes};
}

/* The salted commitment to one of our shares. The host that lacks the share lacks the salt too, so
 * the commitment tells it nothing, even about a key of one byte. */
void commit_to_share(uint8_t commitment[DIGEST_BYTES], const struct record *record, unsigned side);

/* What a row is sealed under, so that it cannot be moved to another store, host or format. */
struct row_key {
    uint8_t key[SECRET_BYTES];
    unsigned host;
};

/* Each appends to its buffer. `metadata` is authenticated, and not encrypted. */
void seal_row(struct buffer *sealed, const struct row_key *key, struct span metadata,
              struct span plain);
bool unseal_row(struct buffer *plain, const struct row_key *key, struct span metadata,
                struct span sealed);

void seal_record(struct buffer *metadata, struct buffer *sealed, const struct row_key *key,
                 const struct record *record);
bool unseal_record(struct record *record, const struct row_key *key, struct span metadata,
                   struct span sealed);

#endif
