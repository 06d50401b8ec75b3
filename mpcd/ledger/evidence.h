/*
 * Naming a host that signs two blocks for one cluster id, term and height. Only its own two
 * signatures count, and never another's word (rule 24). With three hosts nobody is named, since
 * there a host that is restored from a backup does this in good faith.
 */
#ifndef MPCD_LEDGER_EVIDENCE_H
#define MPCD_LEDGER_EVIDENCE_H

#include "mpcd/ledger/checkpoint.h"
#include "mpcd/ledger/ledger.h"

/* Compares a checkpoint from a peer with this host's own. A proof is stored. */
void evidence_examine(struct ledger *ledger, const struct checkpoint *shown);

#endif
