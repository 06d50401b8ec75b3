/* One batch, from admission to release. It reaches the peers through its run alone. */
#ifndef MPCD_BATCH_BATCH_H
#define MPCD_BATCH_BATCH_H

#include "mpcd/batch/party.h"
#include "mpcd/batch/proposal.h"
#include "mpcd/run/run.h"

struct operations;

/*
 * Rounds. requests[i] is this party's request with names[i], or NULL if it has none. Each has its
 * reply when this returns. A failure is one of the lane, which must then drop its links; an alarm
 * has been stored if it is SYMPHONY_E_CHEATED.
 */
symphony_status batch_run(const struct operations *operations, struct party *party, struct run *run,
                          enum lane_kind kind, const struct proposal *proposal,
                          struct request *const *requests);

#endif
