/* A host's seeds of one generation, on the disk and in messages. Whoever holds one wipes it. */
#ifndef MPCD_LEDGER_SEED_RECORD_H
#define MPCD_LEDGER_SEED_RECORD_H

#include "mpcd/ledger/disk.h"
#include "mpcd/ledger/generation.h"

struct seed_record {
    /* Of the entry that is to make it a generation, while the table does not list it. */
    uint8_t cluster[ID_BYTES];
    uint64_t term, time;

    struct ledger_seeds sets[SEED_SETS];
};

/* Writes those of the seeds that are in `hosts`. */
void put_seeds(struct buffer *buffer, const struct ledger_seeds *seeds, unsigned hosts);
void get_seeds(struct reader *reader, struct ledger_seeds *seeds);

/* Copies those of `from` that are in `hosts` and fit the generation's hashes (rule 18). */
void seeds_take(struct ledger_seeds *into, const struct ledger_seeds *from, unsigned hosts,
                const struct ledger_generation *generation, enum seed_set set);

/* One that is missing or damaged comes out as zeros. */
void seed_record_load(const struct ledger_disk *disk, struct span name, struct seed_record *record);

/* In a transaction. One that has no seed is removed. */
symphony_status seed_record_store(const struct ledger_disk *disk, const uint8_t name[DIGEST_BYTES],
                                  const struct seed_record *record);

#endif
