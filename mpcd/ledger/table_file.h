/*
 * A *table file* is a signed table with all its parts and starts, and no seed that is not in a box.
 * It takes a newer table to an older backup. Both ways hold one part in memory at a time.
 * docs/formats.md has the bytes.
 */
#ifndef MPCD_LEDGER_TABLE_FILE_H
#define MPCD_LEDGER_TABLE_FILE_H

#include "mpcd/ledger/checkpoint.h"
#include "mpcd/ledger/head.h"

struct table_summary {
    struct signed_table table;
    struct head head;
    unsigned boxed; /* the members whose boxes have each generation in use */

    /* Where hosts that have come since the backup were to be found. Only taking a table sets it. */
    struct whereabouts whereabouts[MAX_HOSTS];
};

struct table_sink {
    symphony_status (*write)(void *context, struct span bytes);
    void *context;
};

/* The disk must stand still meanwhile. Damage gives SYMPHONY_E_VERDICT. */
symphony_status table_file_write(const struct ledger_disk *disk, struct table_sink sink,
                                 struct table_summary *summary);

struct table_source {
    /* Replaces the contents of `bytes` by the next `length`, or by fewer if the file ends there. */
    symphony_status (*read)(void *context, size_t length, struct buffer *bytes);
    void *context;
};

/*
 * Moves the disk of host `self`, which has just been filled from a backup, on to the file's table.
 * Signed starts must lead there from the disk's own, and the disk or the host's box must have the
 * seeds. If not, the result is SYMPHONY_E_VERDICT. After any failure the disk is to be discarded.
 */
symphony_status table_file_take(const struct ledger_disk *disk, unsigned self,
                                const struct identity *backup_key, struct table_source source,
                                struct table_summary *summary);

#endif
