#include "mpcd/service/party.h"

#include "proto/digest.h"

symphony_status party_open(struct party *party, unsigned index, struct policy *policy,
                           const char *store, const uint8_t store_key[SECRET_BYTES])
{
    *party = (struct party){.index = index, .policy = policy};
    TRY(store_open(&party->store, store, store_key, index));
    alarms_init(&party->alarms, party->store.database);
    digest_of(party->voucher_key, "symphony voucher key, version 1",
              (struct span){store_key, SECRET_BYTES});
    party->leases = leases_new(party->store.cache);
    return party->leases ? SYMPHONY_OK : out_of_memory();
}

void party_close(struct party *party)
{
    leases_free(party->leases);
    store_close(&party->store);
    policy_free(party->policy);
    sodium_memzero(party, sizeof *party);
}
