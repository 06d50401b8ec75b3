/* What becomes of an entry. */
#ifndef MPCD_LEDGER_VERDICT_H
#define MPCD_LEDGER_VERDICT_H

#include "proto/wire.h"

enum ledger_fate {
    FATE_APPLIED, /* and a quorum has said so: the reply may leave (rule 19) */
    FATE_FAILED,  /* this entry has changed nothing, and never will, at any host */
    FATE_UNKNOWN, /* it may have applied, or may yet */
};

/* The numbers of the failures are stored. */
enum ledger_reason {
    REASON_NONE,

    /* Why an entry failed. After the first three, a new entry may well succeed. */
    REASON_READ_MOVED,
    REASON_OLD_GENERATION,
    REASON_OLD_TERM,
    REASON_EXPIRED,
    REASON_GENERATIONS_FULL, /* each of them still masks rows */

    /* Why changes are stopped, or a fate is not known. */
    REASON_NOT_FOUNDED, /* also while a replace or a migration waits for a host */
    REASON_CATCHING_UP,
    REASON_DISK, /* this host cannot write */
    REASON_KEEPER_AWAY,
    REASON_ETCD,        /* it is away, refuses this host, or gives only empty blocks */
    REASON_ETCD_PAUSED, /* it has no leader, but may have one in a moment */
    REASON_NO_QUORUM,
    REASON_SPLIT, /* hosts have signed different blocks */
    REASON_NEW_TERM,
    REASON_SLOW,       /* nothing is known to be wrong */
    REASON_FORGOTTEN,  /* this host was away for longer than receipts are kept */
    REASON_CLOCK,      /* the table's time is so far ahead that any entry would have expired */
    REASON_RECOVERING, /* this host may have forgotten what it signed */
};

struct ledger_verdict {
    enum ledger_fate fate;
    enum ledger_reason reason;
    struct span outcome; /* if applied: the stored one of its request id. Valid in the callback. */
    bool repeated;       /* if applied: that outcome is another entry's, and this one did nothing */
    size_t read;         /* for REASON_READ_MOVED: the first of the entry's reads that has */
    unsigned missing;    /* if unknown: the hosts that are waited for */
    char text[FAILURE_TEXT_BYTES]; /* unless applied: the cause and the remedy */
};

#endif
