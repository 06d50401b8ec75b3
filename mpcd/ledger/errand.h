/*
 * What a ledger needs of etcd. It does no I/O, so its owner runs *errands* for it, one at a time.
 * An errand asks for the value at one term and height, and may bring one to put there if there is
 * none. To the owner, a value is only bytes.
 */
#ifndef MPCD_LEDGER_ERRAND_H
#define MPCD_LEDGER_ERRAND_H

#include "proto/wire.h"

#define LEDGER_MAX_OFFER_BYTES ((1 << 20) + 256)

/* Once a value is put, those of earlier terms may go, and those that are lower by more than this.
 */
#define LEDGER_KEPT_VALUES 32

struct ledger_position {
    uint8_t cluster[ID_BYTES];
    uint64_t term, height;
};

struct ledger_errand {
    uint8_t place[DIGEST_BYTES]; /* which etcd */
    struct ledger_position at;
    struct buffer offer; /* empty if the errand only reads */
};

struct ledger_answer {
    const char *trouble; /* NULL, or a cause and its remedy. The offer may have been put even so. */
    bool found;
    struct span value; /* the offer, if that won. One that is too long may be given as empty. */
    bool may_pass;     /* the trouble may be only that etcd is electing a leader */
};

#endif
