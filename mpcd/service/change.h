/* Making a change that has passed the check last. That takes rounds, unless the key is temporary.
 */
#ifndef MPCD_SERVICE_CHANGE_H
#define MPCD_SERVICE_CHANGE_H

#include "mpcd/service/task.h"

/* Local. */
void give_new_id(const struct abb *abb, struct object *object);

/* The task's record becomes a sharing of this run, and replaces any with its id. Its
 * object ends the reply. */
symphony_status keep_record(struct batch *batch, struct task *task);
symphony_status destroy_record(struct batch *batch, struct task *task);

#endif
