#include "mpcd/access/host.h"

#include "proto/digest.h"

#define SECONDS_A_DAY ((uint64_t)24 * 60 * 60)

symphony_status host_open(struct host *host, const struct config *config,
                          const uint8_t store_key[SECRET_BYTES])
{
    *host = (struct host){
        .number = config->host,
        .grace_seconds = config->grace_days * SECONDS_A_DAY,
        .max_objects = config->max_objects,
        .voucher_keys.lock = PTHREAD_RWLOCK_INITIALIZER,
        .versions = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP,
    };
    TRY(policy_read(config->policy, &host->policy));
    TRY(store_open(&host->store, config->store, store_key, config->host));
    TRY(voucher_keys_advance(&host->voucher_keys, &host->store));
    TRY(audit_open(config, &host->audit));
    alarms_init(&host->alarms, host->store.database, host->audit);
    digest_of(host->pass_key, "symphony pass key, version 1",
              (struct span){store_key, SECRET_BYTES});
    host->leases = leases_new(host->store.cache);
    return host->leases ? SYMPHONY_OK : out_of_memory();
}

void host_close(struct host *host)
{
    leases_free(host->leases);
    audit_close(host->audit);
    store_close(&host->store);
    policy_free(host->policy);
    sodium_memzero(host, sizeof *host);
}

void versions_lock(struct host *host, unsigned party, enum versions_access access)
{
    if (party == LEADER)
        (access == VERSIONS_READ ? pthread_rwlock_rdlock : pthread_rwlock_wrlock)(&host->versions);
}

void versions_unlock(struct host *host, unsigned party)
{
    if (party == LEADER)
        pthread_rwlock_unlock(&host->versions);
}
