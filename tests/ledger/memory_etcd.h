/* An etcd for the simulated world, which runs the ledgers' errands. It can fail, forget and lie. */
#ifndef TESTS_LEDGER_MEMORY_ETCD_H
#define TESTS_LEDGER_MEMORY_ETCD_H

#include "mpcd/ledger/ledger.h"

enum etcd_lie {
    LIE_YOU_WON, /* to any offer */
    LIE_NOTHING_THERE,
    LIE_NOISE,
    LIE_ALTERED,  /* one bit of the value */
    LIE_REPLAYED, /* any value that it was ever offered */
    LIE_TOO_LONG,
    ETCD_LIES
};

extern struct memory_etcd {
    unsigned cut; /* the hosts that cannot reach it */

    /* Of a hundred errands. */
    unsigned
        unanswered; /* it is carried out, perhaps much later, but the host is told of trouble */
    unsigned lies;

    unsigned kinds_of_lie; /* a set, or 0 for all */
    size_t errands, lies_told;
    size_t count;          /* of the values that it holds */
    struct buffer offered; /* all that it was ever offered, each as a blob */
} memory_etcd;

/* For world.c. The second does what is due, and returns when more is, or `end`. */
void memory_etcd_begin(void);
int64_t memory_etcd_step(int64_t end);

/* Back to when it had this many values, which for 0 is a wipe. */
void memory_etcd_roll_back(size_t count);

/* In place of any value that is there. */
void memory_etcd_set(const struct ledger_position *at, struct span value);

/* The position after this host's table. */
struct ledger_position next_position(unsigned host);

/* An envelope with the real key and the signature of `signer`, which says that it is from `named`.
 * It is valid until the next call, and empty if the signer's table has no generation. */
struct span forge_envelope(unsigned signer, unsigned named, const struct ledger_position *at,
                           struct span block);

/* What the operators of this host's cluster consent to. */
struct sequencing etcd_sequencing(unsigned host);

/* These operators do, and a second passes. */
void consent_to_etcd(unsigned hosts);

#endif
