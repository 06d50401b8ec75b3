/*
 * The embedded sequencer. One host, the *keeper*, makes each block of what the hosts have offered,
 * and is the first to sign it. That signature is its choice, so a block may come from any peer.
 */
#ifndef MPCD_LEDGER_KEEPER_H
#define MPCD_LEDGER_KEEPER_H

#include "mpcd/ledger/sequencer.h"

struct keeper {
    struct buffer offers[MAX_HOSTS]; /* each host's latest */
    unsigned first;                  /* the host that came first in the last block */
};

/* With three hosts every change needs all, so the keeper stays. */
bool keeper_can_hand_over(const struct charter *charter);

void keeper_receive(struct ledger *ledger, unsigned host, struct reader *message);
void keeper_free(struct keeper *keeper);

#endif
