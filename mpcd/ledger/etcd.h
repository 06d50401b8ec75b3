/*
 * etcd as the sequencer. Each host with open entries offers them for the next height, and the first
 * offer that etcd takes is the block. A host with nothing to offer reads that height as soon as a
 * peer has voted, and else now and then, to know that etcd is there.
 */
#ifndef MPCD_LEDGER_ETCD_H
#define MPCD_LEDGER_ETCD_H

#include "mpcd/ledger/errand.h"
#include "mpcd/ledger/sequencer.h"

/* What a host knows of the next height. */
struct etcd_height {
    struct ledger_position at;
    uint8_t root_before[DIGEST_BYTES];
    struct buffer offer; /* this host's block */
    int64_t offer_until;
    bool is_chosen;
    struct buffer choice; /* the envelope that etcd has */
    unsigned voters;      /* those whose votes have led to a reading */
};

struct etcd {
    struct etcd_height next;

    enum { ERRAND_NONE, ERRAND_DUE, ERRAND_OUT } errand;
    int64_t began_at, ended_at; /* the last one */
    char trouble[FAILURE_TEXT_BYTES];
    int64_t trouble_since;
    bool may_pass;

    /* Blocks in a row that have changed nothing. Each that an honest host offers does. */
    uint64_t barren;
    int64_t barren_at;
    struct ledger_offerers offerers;
};

void etcd_free(struct etcd *etcd);

#endif
