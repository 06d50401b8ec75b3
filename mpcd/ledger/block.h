/* A *block* is a list of entries, each with the signatures of its trio. This is how both are read.
 */
#ifndef MPCD_LEDGER_BLOCK_H
#define MPCD_LEDGER_BLOCK_H

#include "mpcd/ledger/entry.h"

#define MAX_BLOCK_BYTES (1 << 20)
#define MAX_BLOCK_ENTRIES 64

/* It points into its body. The reads and writes stay encoded, and are known to be well formed. */
struct signed_entry {
    struct span body;
    uint8_t digest[DIGEST_BYTES]; /* of the body alone: the entry's name, and what is signed */
    struct entry_signatures signatures;
    struct ledger_entry fields;
    struct span reads, writes;
};

/* False if the body is malformed. Leaves the signatures as they are. */
bool entry_decode(struct span body, struct signed_entry *entry);
void get_entry_read(struct reader *reader, struct ledger_read *read);
void get_entry_write(struct reader *reader, struct ledger_write *write);

/* The entries whose signatures were last found right, since a host meets each several times. */
struct vetted_entries {
    size_t count;
    struct {
        uint8_t digest[DIGEST_BYTES];
        struct entry_signatures signatures;
    } ring[2 * MAX_BLOCK_ENTRIES];
};

/* True if all three hosts of its trio have signed it. `members` are those of its cluster id. */
bool entry_is_signed(const struct signed_entry *entry, const struct ledger_members *members,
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
