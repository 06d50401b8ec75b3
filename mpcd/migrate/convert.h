/* Turning the shares of version 1 into masked values. No value is put together on the way: the trio
 * adds the pads to its shares, and opens only the sum. */
#ifndef MPCD_MIGRATE_CONVERT_H
#define MPCD_MIGRATE_CONVERT_H

#include "mpcd/migrate/released_store.h"
#include "mpcd/table/mask.h"

#define CONVERT_ROWS 1024

/* One attempt, over all objects in the order of their ids. It has seeds, so its owner wipes it. */
struct conversion {
    uint8_t cluster[ID_BYTES];
    struct seeds seeds;
    uint8_t after[ID_BYTES];
    bool done;
};

/* Rounds. Draws the attempt's cluster id and generation. The latter is in scratch memory. */
const struct drawn *conversion_begin(struct run *run, struct conversion *conversion);

struct converted {
    const struct record *records; /* in scratch memory */
    size_t count;
};

/* Rounds. Masks the next CONVERT_ROWS objects that have a value. `now` is in seconds since 1970.
 * Returns false, with nothing opened, if the three do not hold those alike. It gives no record if
 * the run has failed. */
bool conversion_step(struct run *run, struct store *store, uint64_t now,
                     struct conversion *conversion, struct converted *converted);

#endif
