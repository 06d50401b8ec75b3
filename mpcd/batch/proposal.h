/* What the leader asks a lane to do next. */
#ifndef MPCD_BATCH_PROPOSAL_H
#define MPCD_BATCH_PROPOSAL_H

#include "mpcd/batch/request.h"

/* What a lane does that no client has asked for. */
enum chore {
    CHORE_NONE,
    CHORE_FILL_POOL,
    CHORE_PURGE,   /* of the object whose id stands as the one ticket */
    CHORE_UPKEEP,  /* no batch: see upkeep.h */
    CHORE_MEASURE, /* no batch: times the links */
    CHORES
};

struct proposal {
    enum chore chore;
    size_t count;
    uint8_t tickets[MAX_BATCH_REQUESTS][ID_BYTES];
};

void put_proposal(struct buffer *buffer, const struct proposal *proposal);

/* False if it is malformed, or not for a lane of this kind. */
bool proposal_read(struct message message, enum lane_kind kind, struct proposal *proposal);

#endif
