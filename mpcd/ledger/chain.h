/*
 * The chain of blocks. A host *votes* for the sequencer's block: it works out the root after it,
 * stores both, and signs. It votes once for a term and height, ever (rule 22), and applies a block
 * that a quorum has voted for.
 */
#ifndef MPCD_LEDGER_CHAIN_H
#define MPCD_LEDGER_CHAIN_H

#include "mpcd/ledger/checkpoint.h"
#include "mpcd/ledger/draft.h"
#include "mpcd/ledger/ledger.h"

#define KEPT_BLOCKS 32

/* The last block that was worked out on the present table. */
struct chain {
    bool has_draft;
    struct buffer block;
    uint8_t digest[DIGEST_BYTES];
    struct draft draft;
};

/* True if it is of this cluster id and term, and for the next height. */
bool chain_is_next(const struct ledger *ledger, const struct checkpoint *checkpoint);
bool chain_may_vote(const struct ledger *ledger);

/* For the sequencer's choice, while chain_may_vote(). If the block came with a checkpoint, this
 * host votes only if it agrees. */
bool chain_vote(struct ledger *ledger, struct span block, const struct checkpoint *shown);

/* Applies the block of this host's vote if a quorum has voted alike, and says whether it did. */
bool chain_advance(struct ledger *ledger);

void chain_forget_draft(struct ledger *ledger);

void chain_send_block(struct ledger *ledger, unsigned hosts, const struct checkpoint *checkpoint,
                      struct span block);
void chain_ask_next(struct ledger *ledger, unsigned host);
void chain_serve(struct ledger *ledger, unsigned host, struct reader *message);
void chain_receive(struct ledger *ledger, unsigned host, struct reader *message);

#endif
