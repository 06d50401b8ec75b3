/*
 * This host's notes. It compares each with the table, and offers a new one for as long as the
 * table's is not what it should be. So no crash, lost offer or undone block needs a care of its
 * own.
 */
#ifndef MPCD_LEDGER_NOTES_H
#define MPCD_LEDGER_NOTES_H

#include "mpcd/ledger/block.h"
#include "mpcd/ledger/ledger.h"

struct notes {
    bool reviewed; /* since the table last changed */
    struct own_note {
        enum { NOTE_IDLE, NOTE_OFFERED, NOTE_STANDS } state;
        struct buffer body; /* of one that is offered */
        struct signed_entry entry;
    } of[NOTE_TOPICS];
};

void notes_review(struct ledger *ledger);

/* True if the present table is known to have the note that this host wants there. */
bool note_stands(const struct ledger *ledger, enum note_topic topic);

/* Adds those that are to be offered. */
void notes_collect(const struct ledger *ledger, struct block_builder *block);
bool notes_are_offered(const struct ledger *ledger);

void notes_free(struct notes *notes);

#endif
