/* One batch, from admission to release. It reaches the peers through the black box alone. */
#ifndef MPCD_SERVICE_BATCH_H
#define MPCD_SERVICE_BATCH_H

#include "mpcd/abb/abb.h"
#include "mpcd/service/party.h"
#include "mpcd/service/proposal.h"

/*
 * Rounds. requests[i] is this party's request with tickets[i], or NULL if it has none. Each has its
 * reply when this returns. A failure is one of the lane, which must then drop its links; an alarm
 * has been stored if it is SYMPHONY_E_CHEATED.
 */
symphony_status batch_run(struct party *party, struct abb *abb, enum lane_kind kind,
                          const struct proposal *proposal, struct request *const *requests);

#endif
