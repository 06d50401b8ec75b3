/* What the store lane does unasked: it settles open changes, compares the stores, and destroys the
 * deleted keys whose grace is over. */
#ifndef MPCD_LEDGER_UPKEEP_H
#define MPCD_LEDGER_UPKEEP_H

#include "mpcd/access/host.h"
#include "mpcd/ledger/mend.h"

/* An object's id, and its token and name if this party knows them. */
struct object_name {
    char text[2 * ID_BYTES + 2 * NAME_BYTES + 2];
};

struct upkeep {
    /* For any thread to read. */
    atomic_bool comparing, compared;  /* a pass is going on; the last one came to its end */
    _Atomic uint64_t repaired, given; /* since the daemon started */
    _Atomic uint64_t unmatched;       /* in the last whole pass */

    /* The first of the unmatched objects, and then empty texts. */
    pthread_mutex_t names_lock;
    struct object_name names[MAX_NAMED];

    struct mending mending;
    int64_t next_pass;
    uint8_t last_purge[ID_BYTES]; /* in a sweep of the keys whose grace is over */
    int64_t next_sweep;
};

/* For any thread. */
void upkeep_unmatched_names(struct upkeep *upkeep, struct object_name names[MAX_NAMED]);

/* For new links, on which a pass begins. */
void upkeep_begin(struct upkeep *upkeep);

/* Rounds: a run of its own. If `comparing` is then set, there is more to do at once. */
void upkeep_run(struct upkeep *upkeep, struct host *host, struct run *run);

/* The leader: names an object to purge, if one is due here. The others judge that for themselves.
 */
bool upkeep_find_purge(struct upkeep *upkeep, struct host *host, uint8_t id[ID_BYTES]);

#endif
