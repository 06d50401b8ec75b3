/*
 * The way on when the stores differ beyond repair. A *stray* is this host's version of an object
 * that neither peer has, so that no two hosts can give its value. Once every host has given its
 * strays up, each object is either held alike by two, who mend the third, or is gone.
 *
 * A peer may be lying about what it has, so only this host's operator can decide that. They write a
 * code, which stands for exactly these objects, into a file beside the store.
 */
#ifndef MPCD_MIGRATE_STRAYS_H
#define MPCD_MIGRATE_STRAYS_H

#include "mpcd/migrate/mend.h"

/* For a whole pass that has left objects unmatched. Logs the strays, and returns the failure
 * that names one, and the remedy. */
symphony_status strays_report(struct store *store, const struct mending *mending);

/* Whether the operator has written the code of these strays. */
bool strays_are_given_up(const struct store *store, const struct mending *mending);

/* Drops them, and the operator's file. */
symphony_status strays_discard(struct store *store, const struct mending *mending);

#endif
