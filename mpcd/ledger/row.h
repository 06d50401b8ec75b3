/* A row of the table. Nothing here has state: any thread may call it. */
#ifndef MPCD_LEDGER_ROW_H
#define MPCD_LEDGER_ROW_H

#include "proto/digest.h"

#define LEDGER_KEY_BYTES 32
#define LEDGER_MAX_VALUE_BYTES 65536

struct ledger_row {
    uint8_t key[LEDGER_KEY_BYTES];    /* a labelled digest, so that the tree stays shallow */
    uint8_t kind;                     /* it means nothing to the ledger */
    uint8_t generation[DIGEST_BYTES]; /* the name of the one that masks it, or zero */
    struct span value;
};

/* The encoding has the key in it, and is what a shelf of rows holds. */
void put_ledger_row(struct buffer *buffer, const struct ledger_row *row);

/* False if the bytes are not exactly one row. Its value points into them. */
bool ledger_row_decode(struct span bytes, struct ledger_row *row);

/* The digest of a row's encoding: what the tree has for it, and what an entry says that it read. */
void ledger_row_digest(struct span encoded, uint8_t digest[DIGEST_BYTES]);

#endif
