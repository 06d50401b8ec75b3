/* The *head* of a table: its two trees' tops, its time and its generations. Its digest is the root.
 */
#ifndef MPCD_LEDGER_HEAD_H
#define MPCD_LEDGER_HEAD_H

#include "mpcd/ledger/generation.h"
#include "mpcd/ledger/part.h"

struct listed_generation {
    uint8_t name[DIGEST_BYTES];
    uint64_t rows;       /* how many it masks */
    uint64_t term;       /* in which it was drawn */
    uint64_t superseded; /* the table's time when the next one came */
    uint64_t exposed;    /* and when one first came after a change of members since, or 0 */
};

/* That of an empty table is all zero. */
struct head {
    uint8_t tops[REALMS][DIGEST_BYTES];
    uint64_t rows;
    uint64_t time, time_term; /* the latest time of any entry of that term */

    /* Each block's receipts are a numbered bundle, and go together. */
    uint64_t first_bundle, next_bundle;
    uint64_t forgotten; /* no receipt of a later entry than this time has gone */
    bool overdue;       /* the last block left some that could have gone */

    size_t generation_count;
    struct listed_generation generations[LEDGER_MAX_GENERATIONS]; /* oldest first */
};

/* Replaces the contents of `bytes`. */
symphony_status head_encode(const struct head *head, struct buffer *bytes);
bool head_decode(struct span bytes, struct head *head);

/* The index of a generation, or `generation_count`. */
size_t head_find(const struct head *head, const uint8_t name[DIGEST_BYTES]);

/* The newest generation's name, or zero. */
const uint8_t *head_newest(const struct head *head);

/* True if it is the newest or masks a row. Once false it stays so, and its table seeds may go. */
bool head_uses(const struct head *head, size_t generation);

#endif
