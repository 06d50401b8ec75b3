/* Sorting the work of a batch into groups that can share their rounds. */
#ifndef MPCD_PRIMITIVE_GROUPS_H
#define MPCD_PRIMITIVE_GROUPS_H

#include "mpcd/run/run.h"

/* Items of one kind belong together. */
typedef uint32_t kind_of(const void *item);

/* Gets copies of the items of one kind, in their order. */
typedef void group_visitor(struct run *run, void *items, size_t count);

/* Visits each kind once, in the order of first appearance, which is the same for all parties. */
void for_each_group(struct run *run, const void *items, size_t count, size_t size, kind_of *kind,
                    group_visitor *visit);

#endif
