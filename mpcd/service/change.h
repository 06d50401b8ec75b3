/* Making a change that has passed the check last. Both take rounds, unless the key is temporary. */
#ifndef MPCD_SERVICE_CHANGE_H
#define MPCD_SERVICE_CHANGE_H

#include "mpcd/service/task.h"

symphony_status keep_record(struct batch *batch, struct task *task);
symphony_status destroy_record(struct batch *batch, struct task *task);

#endif
