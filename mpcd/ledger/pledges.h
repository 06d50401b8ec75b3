/*
 * A host's *pledges*: the table that it has applied, and all that it has signed and is bound by.
 * They are one record, which is on the disk before any peer hears of it (rule 22). None is secret.
 */
#ifndef MPCD_LEDGER_PLEDGES_H
#define MPCD_LEDGER_PLEDGES_H

#include "mpcd/ledger/checkpoint.h"
#include "mpcd/ledger/consent.h"
#include "mpcd/ledger/disk.h"

struct pledges {
    uint8_t nonce[ID_BYTES];   /* names this disk's life, so that no earlier founding fits it */
    uint8_t attempt[ID_BYTES]; /* the cluster id of the migration that it began last, or zero */

    bool founded; /* else it has no table */
    struct signed_table table;
    uint64_t promised;      /* the latest term that it has begun, or signed a start for */
    struct checkpoint vote; /* its own for the next height, with the others' that it has so far */
    struct start proposal;  /* likewise the last start that it signed, until that term begins */
    struct consent consent,
        warrant; /* its operator's and all that are needed, until they are carried out */

    bool aside;    /* its table has changed since it promised a later term, which may undo that */
    bool retired;  /* it has signed a refounding */
    bool restored; /* it may have signed blocks that this disk does not know of */
    unsigned gone; /* members that a start which it has signed leaves out */
    unsigned cheaters;
    uint8_t gap[DIGEST_BYTES]; /* an earlier start that it still has to fetch, or zero */
};

void put_pledges(struct buffer *buffer, const struct pledges *pledges);
void get_pledges(struct reader *reader, struct pledges *pledges);

/* SYMPHONY_E_NO_KEY if the disk has none. */
symphony_status pledges_load(const struct ledger_disk *disk, struct pledges *pledges);

/* In a transaction. */
symphony_status pledges_store(const struct ledger_disk *disk, const struct pledges *pledges);

/* Takes a newer table, and lets go of what that ends. */
void pledges_move_to(struct pledges *pledges, const struct signed_table *table);

#endif
