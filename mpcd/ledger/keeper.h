/*
 * The embedded sequencer. One host, the *keeper*, makes each block of what the hosts have offered,
 * and is the first to sign it. That signature is its choice, so a block may come from any peer.
 */
#ifndef MPCD_LEDGER_KEEPER_H
#define MPCD_LEDGER_KEEPER_H

#include "mpcd/ledger/sequencer.h"

struct keeper {
    struct buffer offers[LEDGER_HOSTS]; /* each host's latest */
    unsigned first;                     /* the host that came first in the last block */
};

void keeper_receive(struct ledger *ledger, unsigned host, struct reader *message);
void keeper_free(struct keeper *keeper);

#endif
