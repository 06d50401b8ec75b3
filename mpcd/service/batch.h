/* One batch, from admission to release. It reaches the peers through the black box alone. */
#ifndef MPCD_SERVICE_BATCH_H
#define MPCD_SERVICE_BATCH_H

#include "mpcd/abb/abb.h"
#include "mpcd/service/party.h"
#include "mpcd/service/request.h"

/* What a lane does that no client has asked for. */
enum chore {
    CHORE_NONE,
    CHORE_FILL_POOL,
    CHORE_PURGE,   /* of the object whose id stands as the one ticket */
    CHORE_UPKEEP,  /* no batch: see upkeep.h */
    CHORE_MEASURE, /* no batch: times the links */
    CHORES
};

/* What party 0 asks a lane to do next. */
struct proposal {
    enum chore chore;
    size_t count;
    uint8_t tickets[MAX_BATCH_REQUESTS][ID_BYTES];
};

/*
 * Rounds. requests[i] is this party's request with tickets[i], or NULL if it has none. Each has its
 * reply when this returns. A failure is one of the lane, which must then drop its links; an alarm
 * has been stored if it is SYMPHONY_E_CHEATED.
 */
symphony_status batch_run(struct party *party, struct abb *abb, enum lane_kind kind,
                          const struct proposal *proposal, struct request *const *requests);

#endif
