/* What all the lanes of one daemon have in common. */
#ifndef MPCD_SERVICE_PARTY_H
#define MPCD_SERVICE_PARTY_H

#include "mpcd/service/alarms.h"
#include "mpcd/service/leases.h"
#include "mpcd/service/policy.h"
#include "mpcd/service/store.h"

/* The party that proposes batches. It is trusted with their order, and with nothing else. */
#define PROPOSER 0

struct party {
    unsigned index;
    struct policy *policy;
    struct store store;
    struct alarms alarms;
    struct leases *leases;
    uint8_t voucher_key[SECRET_BYTES];
};

/* Takes over the policy. */
symphony_status party_open(struct party *party, unsigned index, struct policy *policy,
                           const char *store, const uint8_t store_key[SECRET_BYTES]);
void party_close(struct party *party);

#endif
