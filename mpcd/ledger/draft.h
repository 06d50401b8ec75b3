/*
 * A *draft* is the table on the disk, with changes that are only in memory. A host signs a draft's
 * root, and writes the draft when a quorum has signed too.
 *
 * SYMPHONY_E_MISMATCH means that the disk is damaged on the way to the key in `damaged`. After any
 * failure a draft can only be freed.
 */
#ifndef MPCD_LEDGER_DRAFT_H
#define MPCD_LEDGER_DRAFT_H

#include "mpcd/ledger/head.h"
#include "mpcd/ledger/tree.h"

struct draft {
    const struct ledger_disk *disk;
    struct head head;
    struct tree trees[REALMS];
    struct buffer log; /* the rows that were set or removed, in order */
    struct buffer scratch;
    uint8_t damaged[LEDGER_KEY_BYTES];
    uint8_t root[DIGEST_BYTES]; /* once it is sealed */
};

void draft_init(struct draft *draft, const struct ledger_disk *disk, const struct head *head);
void draft_free(struct draft *draft);

/* As tree_find() and tree_seek(). */
symphony_status draft_find(struct draft *draft, enum realm realm,
                           const uint8_t key[LEDGER_KEY_BYTES], struct slot *found);
symphony_status draft_seek(struct draft *draft, enum realm realm,
                           const uint8_t from[LEDGER_KEY_BYTES], struct slot *found);

/* The row's value is valid until the draft is next used. A row that is not there is all zero. */
symphony_status draft_get(struct draft *draft, enum realm realm,
                          const uint8_t key[LEDGER_KEY_BYTES], struct ledger_row *row, bool *found);

/* These keep the head's counts of rows. A row's generation must be in the head. */
symphony_status draft_put(struct draft *draft, enum realm realm, const struct ledger_row *row);
symphony_status draft_remove(struct draft *draft, enum realm realm,
                             const uint8_t key[LEDGER_KEY_BYTES]);

/* Hands over the rows that have changed so far, and lets go of them. They cannot be read again. */
void draft_flush_rows(struct draft *draft, part_writer *write, void *context);

symphony_status draft_seal(struct draft *draft);

/* Hands over all that a sealed draft differs in from the disk. It may be done again. */
symphony_status draft_write(struct draft *draft, part_writer *write, void *context);

#endif
