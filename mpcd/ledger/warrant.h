/*
 * How consents become a warrant, and which charter that calls for. A host that has a warrant votes
 * no more, and signs a start: see term.h.
 */
#ifndef MPCD_LEDGER_WARRANT_H
#define MPCD_LEDGER_WARRANT_H

#include "mpcd/ledger/consent.h"
#include "mpcd/ledger/ledger.h"

/* Takes the best warrant that the peers have, or that their consents make. */
void warrant_gather(struct ledger *ledger);

/* The hosts whose operators have given this consent, by their own word. */
unsigned warrant_consenting(const struct ledger *ledger, const struct consent *consent);

/* The charter that the warrant calls for, or without one the present. */
struct charter wanted_charter(const struct ledger *ledger);

/* The present charter with other members. If the keeper goes, the lowest who stays is the next. */
struct charter charter_with(const struct ledger *ledger, const struct members *members);

#endif
