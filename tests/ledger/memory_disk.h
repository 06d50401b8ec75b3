/* A ledger's disk in memory, which can be full, lose power, and be damaged. */
#ifndef TESTS_LEDGER_MEMORY_DISK_H
#define TESTS_LEDGER_MEMORY_DISK_H

#include "mpcd/ledger/disk.h"

#define DISK_BUCKETS 64

struct memory_disk {
    struct buffer buckets[LEDGER_SHELVES][DISK_BUCKETS]; /* pointers to records, in order */
    struct buffer pending;
    bool writing;

    bool full;
    unsigned commits_left; /* if not 0: the power fails in that commit from now */
    bool last_commit_holds, dead;

    size_t reads, commits, counts[LEDGER_SHELVES];
};

struct ledger_disk memory_disk_interface(struct memory_disk *disk);
void memory_disk_wipe(struct memory_disk *disk);

/* As a backup and a restore do it: through the interface alone. */
void memory_disk_copy(struct memory_disk *to, struct memory_disk *from);

/* These go behind the ledger's back. No value removes the record. */
void memory_disk_set(struct memory_disk *disk, enum ledger_shelf shelf, struct span key,
                     struct span value);
bool memory_disk_get(struct memory_disk *disk, enum ledger_shelf shelf, struct span key,
                     struct span *value);
bool memory_disk_nth(struct memory_disk *disk, enum ledger_shelf shelf, size_t n, struct span *key,
                     struct span *value);

#endif
