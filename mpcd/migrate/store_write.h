/* Writing to the store. Each call is one transaction, which is on the disk when it returns. */
#ifndef MPCD_STORE_STORE_WRITE_H
#define MPCD_STORE_STORE_WRITE_H

#include "mpcd/store/store.h"

/*
 * A change is known by the id of the run that makes it. That id is fresh, and only that run can
 * prepare the change, so a change with no row is renounced for good, with nothing to write.
 */
enum change_state { CHANGE_RENOUNCED = 0, CHANGE_PREPARED = 1, CHANGE_COMMITTED = 2 };

/* Stores `record` beside the object's current version, as the change of the record's run. An object
 * can have one open change. */
symphony_status store_prepare(struct store *store, const struct record *record);

/* Commits or renounces an open change. Both versions stay. */
symphony_status store_decide(struct store *store, const uint8_t change[ID_BYTES],
                             enum change_state decision);

/* Drops the version that the decision made needless. store_scrub() says when the files lack it. */
symphony_status store_close_change(struct store *store, const uint8_t change[ID_BYTES]);

symphony_status store_change_state(struct store *store, const uint8_t change[ID_BYTES],
                                   enum change_state *state);

#define MAX_OPEN_CHANGES 8
struct open_changes {
    uint8_t ids[MAX_OPEN_CHANGES][ID_BYTES]; /* the newest first, and then zeros */
    size_t count;
};
symphony_status store_open_changes(struct store *store, struct open_changes *changes);

/* Makes each record the only version of its object, as if its change had been committed here. */
symphony_status store_install(struct store *store, const struct record *records, size_t count);

/* Drops the rows that were set aside. For when all that they held has been repaired. */
symphony_status store_drop_damaged(struct store *store);

/* Waits a moment for other processes to stop reading, and succeeds only if the files then hold no
 * version that was dropped. After a failure, those go by themselves as soon as they can. */
symphony_status store_scrub(struct store *store);

/* Drops the rows of changes about which no peer will ask again. It reads the whole store. */
symphony_status store_forget_superseded(struct store *store);

/* Writes the files anew, so that no byte of a version that was dropped stays in them. Fails while a
 * change is open, since that keeps an old version. */
symphony_status store_compact(struct store *store);

#endif
