/*
 * What carries a long message from one request to the next.
 *
 * A secret chaining state goes to the client in a ticket, so daemons keep nothing for it and the
 * client can copy it. The exception is a stream under a key that demands the cluster's IVs: the
 * daemons keep its position, so that it can be neither copied nor retried.
 */
#ifndef MPCD_OPS_CHAIN_H
#define MPCD_OPS_CHAIN_H

#include "mpcd/batch/task.h"

/* Local. Gives the task's first job the state that it continues, if there is one, and says why
 * its pieces cannot follow that state, if they cannot. */
symphony_status chain_admit(struct batch *batch, struct task *task);

/* Local, and after the check. Keeps or hands out the state that `job` has reached. */
symphony_status chain_finish(struct batch *batch, struct task *task, const struct job *job);

#endif
