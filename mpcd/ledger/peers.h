/*
 * The *roster* is whom a host talks to. It is the table's members, less those that are gone for
 * good. Only a host that is founding or refounding a chain goes by what its operator has named.
 */
#ifndef MPCD_LEDGER_PEERS_H
#define MPCD_LEDGER_PEERS_H

#include "mpcd/ledger/ledger.h"

/* Once the pledges are loaded. SYMPHONY_E_CONFIG if this host is not among the members. */
symphony_status peers_open(struct ledger *ledger);

/* Brings it into line with the pledges, and forgets the peers that have left it. */
void peers_update(struct ledger *ledger);

#endif
