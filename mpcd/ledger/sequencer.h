/*
 * A *sequencer* does one thing: for each term and height, it chooses one block. Nobody trusts it.
 * One that chooses two can split the hosts' signatures, which stops changes and nothing else.
 */
#ifndef MPCD_LEDGER_SEQUENCER_H
#define MPCD_LEDGER_SEQUENCER_H

#include "mpcd/ledger/checkpoint.h"

struct ledger;
struct ledger_status;

struct sequencer {
    /* This host's open entries, for the next height. It offers them until they are closed. */
    void (*offer)(struct ledger *ledger, struct span block);

    /* In every run. Calls chain_vote() if it may, and knows the choice for the next height. */
    void (*advance)(struct ledger *ledger);

    /* True if the signatures of a peer's checkpoint, all checked, show that its block was chosen.
     */
    bool (*has_chosen)(const struct ledger *ledger, const struct checkpoint *checkpoint);

    /* If it cannot choose now: fills in the obstacle, and returns true. */
    bool (*is_away)(const struct ledger *ledger, struct ledger_status *status);
};

extern const struct sequencer KEEPER_SEQUENCER, ETCD_SEQUENCER;

/* The one that the present term names. */
const struct sequencer *present_sequencer(const struct ledger *ledger);

#endif
