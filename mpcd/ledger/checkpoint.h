/* A *checkpoint* is what hosts sign for each block. One that has no signature stands for none. */
#ifndef MPCD_LEDGER_CHECKPOINT_H
#define MPCD_LEDGER_CHECKPOINT_H

#include "proto/start.h"

/* "At this term and height stands this block, and after it the table has this root." */
struct checkpoint {
    uint8_t cluster[ID_BYTES];
    uint64_t term, height;
    uint8_t block[DIGEST_BYTES];
    uint8_t root[DIGEST_BYTES];
    struct signatures signatures;
};

/* Computes the digest of one whose fields are filled in, and leaves it without signatures. */
symphony_status checkpoint_seal(struct checkpoint *checkpoint);
void put_checkpoint(struct buffer *buffer, const struct checkpoint *checkpoint);
void get_checkpoint(struct reader *reader, struct checkpoint *checkpoint);

/* By term, and then by height. */
bool checkpoint_is_newer(const struct checkpoint *a, const struct checkpoint *than);

/* The start of a term, and a checkpoint in that term. At the start's own height the checkpoint has
 * no block and no signatures: the start vouches for it. */
struct signed_table {
    struct start start;
    struct checkpoint at;
};

struct signed_table table_at_start(const struct start *start);
void put_signed_table(struct buffer *buffer, const struct signed_table *table);
void get_signed_table(struct reader *reader, struct signed_table *table);

/* Checks its signatures by the keys in its start. Whether those are the cluster's keys is for the
 * caller to know. */
bool signed_table_check(struct signed_table *table);

#endif
