/* A backup: all that one party has, encrypted to its operator's key.
 * docs/formats.md has the bytes. */
#ifndef MPCD_MPCCTL_BACKUP_FORMAT_H
#define MPCD_MPCCTL_BACKUP_FORMAT_H

#include "mpcd/service/store.h"
#include "proto/cluster.h"

struct backup {
    unsigned party;
    uint64_t time;
    struct census census;
    struct cluster cluster;            /* its public keys alone */
    struct span identity, store_key;   /* SECRET_BYTES each */
    struct span config, policy, store; /* whole files */
};

symphony_status backup_seal(struct buffer *file, const struct backup *backup,
                            const uint8_t public_key[PUBLIC_KEY_BYTES]);

/* The spans of `backup` are then in `plain`. Anybody can encrypt to the key. What shows that the
 * party made a backup is the secret identity in it, which belongs to the cluster of `fingerprint`.
 */
symphony_status backup_open(struct backup *backup, struct buffer *plain, struct span file,
                            const struct identity *key,
                            const uint8_t fingerprint[FINGERPRINT_BYTES]);

#endif
