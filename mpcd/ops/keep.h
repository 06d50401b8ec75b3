/* Where a task's record goes once the check has passed: into the store, or into its lease. */
#ifndef MPCD_OPS_KEEP_H
#define MPCD_OPS_KEEP_H

#include "mpcd/batch/task.h"
#include "mpcd/ledger/change.h"

/* Rounds. The record becomes the next version of its stored object. */
symphony_status store_record(struct batch *batch, struct task *task);

/* Likewise, or local if it is temporary. Its object ends the reply. */
symphony_status keep_record(struct batch *batch, struct task *task);

/* Ends the object beyond recall. */
symphony_status destroy_record(struct batch *batch, struct task *task);

#endif
