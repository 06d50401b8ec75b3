/* Making a change that has passed the check last.
 * That takes rounds, unless the key is temporary. */
#ifndef MPCD_SERVICE_CHANGE_H
#define MPCD_SERVICE_CHANGE_H

#include "mpcd/service/task.h"

/* Local. */
void give_new_id(const struct abb *abb, struct object *object);

/* Six rounds. The task's record, with new shares, becomes the next version of its object. */
symphony_status store_record(struct batch *batch, struct task *task);

/* Likewise, or into the lease if it is temporary. Its object ends the reply. */
symphony_status keep_record(struct batch *batch, struct task *task);

/* Ends the object beyond recall. It succeeds only once the store's files lack its shares. */
symphony_status destroy_record(struct batch *batch, struct task *task);

#endif
