#include "mpcd/service/party.h"

#include "proto/digest.h"

#define SECONDS_A_DAY ((uint64_t)24 * 60 * 60)

symphony_status party_open(struct party *party, const struct config *config,
                           const uint8_t store_key[SECRET_BYTES])
{
    *party = (struct party){
        .index = config->party,
        .grace_seconds = config->grace_days * SECONDS_A_DAY,
        .max_objects = config->max_objects,
        .voucher_keys.lock = PTHREAD_RWLOCK_INITIALIZER,
        .versions = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP,
    };
    TRY(policy_read(config->policy, &party->policy));
    TRY(store_open(&party->store, config->store, store_key, config->party));
    TRY(voucher_keys_advance(&party->voucher_keys, &party->store));
    TRY(audit_open(config, &party->audit));
    alarms_init(&party->alarms, party->store.database, party->audit);
    digest_of(party->pass_key, "symphony pass key, version 1",
              (struct span){store_key, SECRET_BYTES});
    party->leases = leases_new(party->store.cache);
    return party->leases ? SYMPHONY_OK : out_of_memory();
}

void party_close(struct party *party)
{
    leases_free(party->leases);
    audit_close(party->audit);
    store_close(&party->store);
    policy_free(party->policy);
    sodium_memzero(party, sizeof *party);
}

void versions_lock(struct party *party, enum versions_access access)
{
    if (party->index == PROPOSER)
        (access == VERSIONS_READ ? pthread_rwlock_rdlock : pthread_rwlock_wrlock)(&party->versions);
}

void versions_unlock(struct party *party)
{
    if (party->index == PROPOSER)
        pthread_rwlock_unlock(&party->versions);
}
