/* What all the lanes of one daemon have in common. */
#ifndef MPCD_SERVICE_PARTY_H
#define MPCD_SERVICE_PARTY_H

#include "mpcd/service/alarms.h"
#include "mpcd/service/audit.h"
#include "mpcd/service/config.h"
#include "mpcd/service/leases.h"
#include "mpcd/service/policy.h"
#include "mpcd/service/voucher_keys.h"

/* The party that proposes batches. It is trusted with their order, and with nothing else. */
#define PROPOSER 0

struct party {
    unsigned index;
    uint64_t grace_seconds, max_objects;
    struct policy *policy;
    struct store store;
    struct audit *audit;
    struct alarms alarms;
    struct leases *leases;
    struct voucher_keys voucher_keys;
    uint8_t pass_key[SECRET_BYTES];
    pthread_rwlock_t versions;
};

/* Reads the policy, and opens the store and the audit log. */
symphony_status party_open(struct party *party, const struct config *config,
                           const uint8_t store_key[SECRET_BYTES]);
void party_close(struct party *party);

/*
 * The parties take on a new version of a key at slightly different moments, and a batch that read
 * it in between would be refused (rule 9). So party 0 begins no batch while a change is decided.
 * The others take no lock, and nothing but service depends on this one.
 */
enum versions_access { VERSIONS_READ, VERSIONS_CHANGE };
void versions_lock(struct party *party, enum versions_access access);
void versions_unlock(struct party *party);

#endif
