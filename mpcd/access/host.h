/* What all the lanes of one daemon have in common. */
#ifndef MPCD_ACCESS_HOST_H
#define MPCD_ACCESS_HOST_H

#include "mpcd/access/alarms.h"
#include "mpcd/access/audit.h"
#include "mpcd/access/leases.h"
#include "mpcd/access/policy.h"
#include "mpcd/access/voucher_keys.h"
#include "mpcd/base/config.h"

struct host {
    unsigned number;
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
symphony_status host_open(struct host *host, const struct config *config,
                          const uint8_t store_key[SECRET_BYTES]);
void host_close(struct host *host);

/*
 * The parties take on a new version of a key at slightly different moments, and a batch that read
 * it in between would be refused (rule 9). So the leader begins no batch while a change is decided.
 * The others take no lock, and nothing but service depends on this one.
 */
enum versions_access { VERSIONS_READ, VERSIONS_CHANGE };
void versions_lock(struct host *host, unsigned party, enum versions_access access);
void versions_unlock(struct host *host, unsigned party);

#endif
