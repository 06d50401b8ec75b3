/*
 * What the ledger needs of a disk: a few *shelves*, each a map that is ordered by key as memcmp()
 * orders, with transactions over all of them. In SQL that is (shelf, key, sealed value).
 *
 * The shelves are all of the ledger's state. A backup copies them at one instant, and may leave out
 * SHELF_STAGED. A restore puts them back, and calls ledger_mark_restored().
 */
#ifndef MPCD_LEDGER_DISK_H
#define MPCD_LEDGER_DISK_H

#include "proto/wire.h"

#define LEDGER_MAX_DISK_KEY_BYTES 33

/* The numbers are stored. */
enum ledger_shelf {
    /* The applied table's rows, by their keys, for ledger_row_decode(). Between transactions it
     * holds exactly one table that a quorum has signed, so other threads may read it. */
    SHELF_ROWS,
    SHELF_ROW_NODES, /* the Merkle tree over them */
    SHELF_OWN_ROWS,  /* the ledger's own rows: receipts of entries, and generations */
    SHELF_OWN_NODES,
    SHELF_STATE,  /* the table's head, and what this host has signed */
    SHELF_BLOCKS, /* the last few */
    SHELF_STARTS,
    SHELF_SEEDS,  /* secret: what is replaced or removed here must leave the files for good */
    SHELF_STAGED, /* parts of a table that is not yet applied */
    SHELF_ACCESS, /* secret, and the owner's own: how this host reaches etcd */
    LEDGER_SHELVES
};

struct ledger_disk {
    void *context;

    /* Replaces the contents of `value`. SYMPHONY_E_NO_KEY if there is none. Any other failure means
     * that it is damaged, and the ledger then gets it from a peer if it can. */
    symphony_status (*get)(void *context, enum ledger_shelf shelf, struct span key,
                           struct buffer *value);

    /* Replaces the contents of `key` by the first key that is not below `from`, even if its value
     * is damaged. SYMPHONY_E_NO_KEY if there is none. `from` may be empty, or longer than a key. */
    symphony_status (*seek)(void *context, enum ledger_shelf shelf, struct span from,
                            struct buffer *key);

    /* Writes come only between begin() and end(), as may reads, which need not see those writes.
     * The three latch their first failure for end(). Removing what is not there is no failure. */
    void (*begin)(void *context);
    void (*put)(void *context, enum ledger_shelf shelf, struct span key, struct span value);
    void (*remove)(void *context, enum ledger_shelf shelf, struct span key);

    /* If `commit` is set and it succeeds, all of the writes are durable. Otherwise none is made.
     * Without `commit` it leaves failure_text() as it is, for that has the reason. */
    symphony_status (*end)(void *context, bool commit);

    /* May be NULL. Begins and ends a run of reads outside any transaction, only so that they can be
     * made faster. */
    void (*group_reads)(void *context, bool begins);
};

static inline void disk_group_reads(const struct ledger_disk *disk, bool begins)
{
    if (disk->group_reads)
        disk->group_reads(disk->context, begins);
}

#endif
