/* A round in which each party tells both others the same public thing. */
#ifndef MPCD_MIGRATE_ANNOUNCE_H
#define MPCD_MIGRATE_ANNOUNCE_H

#include "mpcd/run/run.h"

/* One round. `ours` has `length` bytes, and is freed. `said` gets each party's, in scratch memory.
 * They are added to the view, so a party that told its peers different things fails its comparison.
 */
void announce(struct run *run, enum step step, struct buffer *ours, size_t length,
              struct span said[PARTIES]);

#endif
