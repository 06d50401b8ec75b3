/*
 * Who may use a short tag. A client that may only check tags could forge a short one by trying, so
 * it is held to SAFE_TAG_BYTES, unless the key or the client's policy names a lower limit.
 */
#ifndef MPCD_SERVICE_SHORT_TAGS_H
#define MPCD_SERVICE_SHORT_TAGS_H

#include "mpcd/service/task.h"

/* For a usage of the key with a tag of this length, or with 0 none. */
symphony_status task_may_use_tag(const struct batch *batch, const struct task *task,
                                 const struct object *key, symphony_usage usage, size_t bytes);

/* For a key that is made from one with the rules `before`. A low limit on a key that had none looks
 * narrower, and is wider. */
symphony_status task_may_set_tags(const struct batch *batch, const struct task *task,
                                  const struct key_rules *before, const struct object *key);

#endif
