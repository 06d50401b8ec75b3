/* A *block* is a list of entries, each with the signatures of its trio. */
#ifndef MPCD_LEDGER_BLOCK_H
#define MPCD_LEDGER_BLOCK_H

#include "mpcd/ledger/entry.h"

#define MAX_BLOCK_BYTES (1 << 20)
#define MAX_BLOCK_ENTRIES 64

/* The entries whose signatures were last found right, since a host meets each several times. */
struct vetted_entries {
    size_t count;
    struct {
        uint8_t digest[DIGEST_BYTES];
        struct entry_signatures signatures;
    } ring[2 * MAX_BLOCK_ENTRIES];
};

/* True if all three hosts of its trio have signed it. `members` are those of its cluster id. */
bool entry_is_signed(const struct signed_entry *entry, const struct members *members,
                     struct vetted_entries *vetted);

/* Empty when zeroed. */
struct block_builder {
    struct buffer bytes;
    size_t count;
    uint8_t digests[MAX_BLOCK_ENTRIES][DIGEST_BYTES];
};

/* Adds the entry, unless the block has it already or has no room for it. */
void block_add(struct block_builder *block, const struct signed_entry *entry);

/* A reader of the block's entries. A block that is malformed counts as empty. */
struct reader block_open(struct span block);
bool block_next(struct reader *block, struct signed_entry *entry);

void block_digest(struct span block, uint8_t digest[DIGEST_BYTES]);

#endif
