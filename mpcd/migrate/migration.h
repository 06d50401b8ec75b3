/* Takes a cluster of three from the stores of version 1 to the table. */
#ifndef MPCD_MIGRATE_MIGRATION_H
#define MPCD_MIGRATE_MIGRATION_H

#include "mpcd/access/host.h"

struct migration;

/* Any host of a cluster of three has one, since a host with no store may be part of it too. */
symphony_status migration_open(struct host *host, struct migration **migration);

/* For new links of the store lane. */
void migration_restart(struct migration *migration);

/* Rounds: a run of its own on the store lane, which all three make when the leader proposes it. It
 * is one round if no party has anything to migrate. Returns whether there is more to do at once. */
bool migration_step(struct migration *migration, struct run *run);

/* Says how far it is or what stops it, with the remedy, unless this host has nothing to wait for.
 * For any thread. Takes NULL. */
symphony_status migration_is_over(struct migration *migration);

#endif
