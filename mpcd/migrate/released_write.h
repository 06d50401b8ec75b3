/* Writing to the tables of a store of version 1. Each call is one transaction, which is on the disk
 * when it returns. */
#ifndef MPCD_MIGRATE_RELEASED_WRITE_H
#define MPCD_MIGRATE_RELEASED_WRITE_H

#include "mpcd/migrate/released_store.h"

/* Drops the tables, if they exist. Their rows then leave the files as soon as no reader is in the
 * way. */
symphony_status released_drop_tables(struct database *database);

/*
 * A change is known by the id of the run that made it. That id was fresh, and only that run could
 * prepare the change, so a change with no row is renounced for good.
 */
enum change_state { CHANGE_RENOUNCED = 0, CHANGE_PREPARED = 1, CHANGE_COMMITTED = 2 };

symphony_status released_change_state(struct store *store, const uint8_t change[ID_BYTES],
                                      enum change_state *state);

#define MAX_OPEN_CHANGES 8
struct open_changes {
    uint8_t ids[MAX_OPEN_CHANGES][ID_BYTES]; /* the newest first, and then zeros */
    size_t count;
};
symphony_status released_open_changes(struct store *store, struct open_changes *changes);

/* Commits or renounces an open change. Both versions stay. */
symphony_status released_decide(struct store *store, const uint8_t change[ID_BYTES],
                                enum change_state decision);

/* Drops the version that the decision made needless. */
symphony_status released_close_change(struct store *store, const uint8_t change[ID_BYTES]);

/* Makes each record the only version of its object, as if its change had been committed here. */
symphony_status released_install(struct store *store, const struct released_record *records,
                                 size_t count);

/* Drops every version of the objects whose ids stand in a row in `ids`. */
symphony_status released_discard(struct store *store, struct span ids);

/* Gives each PIN's present value the count of wrong tries that the PIN had here. It would undo a
 * later reset, so it is only for a host that has never served from the table. */
symphony_status released_carry_tries(struct store *store);

#endif
