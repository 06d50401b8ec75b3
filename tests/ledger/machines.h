/* Machines that come into the simulated world and leave it, and their operators' consents. */
#ifndef TESTS_LEDGER_MACHINES_H
#define TESTS_LEDGER_MACHINES_H

#include "tests/ledger/world.h"

/* The identities of the machines that have these numbers now. */
struct members machines(unsigned hosts);

/* A new machine under a new number, or in another's place. It is down. */
void machine_add(unsigned number);
void machine_remove(unsigned number);

/* What `mpcctl join` does: the next start of these hosts names the machines `members`. */
void configure(unsigned hosts, unsigned members);

/* What `mpcctl add`, `remove` and `replace` do at one host, and what `replace --refound` does. */
symphony_status want_members(unsigned host, unsigned members);
symphony_status want_refounding(unsigned host, unsigned members);

#endif
