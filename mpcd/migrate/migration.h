/*
 * Takes a cluster of three from the stores of version 1 to the table. The three first settle their
 * open changes and mend each other's stores. Then they draw a generation, mask every row, and have
 * the ledger found the table. Until it is founded, any failure starts all of that over, and nothing
 * but mending has touched the old rows. They go when all three hosts have applied the table.
 */
#ifndef MPCD_MIGRATE_MIGRATION_H
#define MPCD_MIGRATE_MIGRATION_H

#include "mpcd/access/host.h"
#include "mpcd/run/run.h"

struct migration;

/* Whether the cluster is that of parties 0 to 2, as every released one is. */
bool migration_is_possible(const struct host *host);

/* Before the host serves. Every host gets one, since a host with no store may be part of it too.
 * SYMPHONY_E_CONFIG if it has rows to migrate, and that is not possible. */
symphony_status migration_open(struct host *host, struct migration **migration);

/* Takes NULL. */
void migration_close(struct migration *migration);

/* For new links of the store lane. */
void migration_restart(struct migration *migration);

/* Rounds: a run of its own on the store lane, which all three make when the leader proposes it. It
 * is one round if no party has anything to migrate. Returns whether there is more to do at once. */
bool migration_step(struct migration *migration, struct run *run);

/* Says how far it is or what stops it, with the remedy, unless this host has nothing to wait for.
 * For any thread. Takes NULL. */
symphony_status migration_is_over(struct migration *migration);

#endif
