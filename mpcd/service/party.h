/* What all the lanes of one daemon have in common. */
#ifndef MPCD_SERVICE_PARTY_H
#define MPCD_SERVICE_PARTY_H

#include "mpcd/service/alarms.h"
#include "mpcd/service/policy.h"
#include "mpcd/service/store.h"

/* The party that proposes batches. It is trusted with their order, and with nothing else. */
#define PROPOSER 0

struct party {
    unsigned index;
    struct policy *policy;
    struct store store;
    struct alarms alarms;
};

#endif
