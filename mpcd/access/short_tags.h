/*
 * Who may use a short tag. A client that may only check tags could forge a short one by trying, so
 * it is held to SAFE_TAG_BYTES, unless the key or the client's policy names a lower limit.
 */
#ifndef MPCD_ACCESS_SHORT_TAGS_H
#define MPCD_ACCESS_SHORT_TAGS_H

#include "mpcd/access/caller.h"

/* For a usage of the key with a tag of this length, or with 0 none. */
symphony_status caller_may_use_tag(const struct caller *caller, const struct object *key,
                                   symphony_usage usage, size_t bytes);

/* Likewise with a key that is wrapped under `root`. */
symphony_status caller_may_use_wrapped_tag(const struct caller *caller, const struct object *root,
                                           symphony_usage usage, size_t bytes);

/* For a key that is made from one with the rules `before`. A low limit on a key that had none looks
 * narrower, and is wider. */
symphony_status caller_may_set_tags(const struct caller *caller, const struct key_rules *before,
                                    const struct object *key);

#endif
