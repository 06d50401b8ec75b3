/*
 * Fetching a signed table by the subtrees in which it differs from the disk. The walk goes down
 * from the root, so each part is checked against its parent, and any peer may supply it. Parts are
 * staged until all are there, and then installed in one transaction.
 */
#ifndef MPCD_LEDGER_FETCH_H
#define MPCD_LEDGER_FETCH_H

#include "mpcd/ledger/checkpoint.h"
#include "mpcd/ledger/ledger.h"
#include "mpcd/ledger/lend.h"

struct fetch {
    bool active;
    int64_t paused_until; /* after one that failed */
    struct signed_table target;
    struct buffer stack; /* of the parts that are still to be looked at */

    struct part wanted[MAX_WANTED_PARTS];
    size_t wanted_count;
    bool asked;
    uint64_t serial;
    int64_t asked_at;
    unsigned source;
    unsigned failed; /* the peers that have been of no use since the last part came */
};

/* False while one is under way, and for a moment after one has failed. */
bool fetch_may_begin(struct ledger *ledger);

/* The table's signatures must have been checked. `source` is asked first. */
void fetch_begin(struct ledger *ledger, const struct signed_table *target, unsigned source);

/* A bounded step, but for the last. */
void fetch_advance(struct ledger *ledger);
void fetch_receive(struct ledger *ledger, unsigned host, struct reader *message);

#endif
