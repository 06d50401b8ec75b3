/* One version of an object as a store of version 1 holds it: two of its three shares, sealed. */
#ifndef MPCD_MIGRATE_RELEASED_RECORD_H
#define MPCD_MIGRATE_RELEASED_RECORD_H

#include "mpcd/binary/secret.h"
#include "mpcd/store/store.h"

#define SALT_BYTES 32

struct released_record {
    struct object object;
    uint8_t shares[SIDES][SYMPHONY_MAX_KEY_BYTES];

    /* For rebuilding a lost host: the salts of the commitments to our two shares, and the
     * commitment to the share that we lack. */
    uint8_t salts[SIDES][SALT_BYTES];
    uint8_t commitment[DIGEST_BYTES];

    uint64_t since; /* when it came into its state at this host. It is not sealed. */
};

/* The salted commitment to one of our shares. The host that lacks the share lacks the salt too, so
 * the commitment tells it nothing, even about a key of one byte. */
void released_commitment(uint8_t commitment[DIGEST_BYTES], const struct released_record *record,
                         unsigned side);

/* Appends to both buffers. `metadata` is authenticated, and not encrypted. */
void released_seal(struct buffer *metadata, struct buffer *sealed, const struct row_key *key,
                   const struct released_record *record);
bool released_unseal(struct released_record *record, const struct row_key *key,
                     struct span metadata, struct span sealed);

#endif
