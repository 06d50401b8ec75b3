/* The signatures of several hosts on one digest. */
#ifndef MPCD_LEDGER_SIGNATURES_H
#define MPCD_LEDGER_SIGNATURES_H

#include "mpcd/ledger/members.h"

struct signatures {
    unsigned hosts;
    uint8_t digest[DIGEST_BYTES]; /* never sent: the receiver computes it from what is signed */
    uint8_t of[LEDGER_HOSTS][LEDGER_SIGNATURE_BYTES];
};

void put_signatures(struct buffer *buffer, const struct signatures *signatures);

/* Reads the signatures that follow `statement`. They are still to be checked. */
void get_signatures(struct reader *reader, const char *label, struct span statement,
                    struct signatures *signatures);

void signatures_add(struct signatures *signatures, unsigned host,
                    const struct ledger_signer *signer);

/* Drops those that are wrong, and returns the hosts that are left. */
unsigned signatures_check(struct signatures *signatures, const struct ledger_members *members);

/* If both are on one digest, takes over those that are right, until there are `enough`. Wrong ones
 * are dropped from `from`, so that none costs a second check. */
void signatures_gather(struct signatures *into, struct signatures *from,
                       const struct ledger_members *members, unsigned enough);

/* True if both have a signature, and are on one digest. */
bool signatures_agree(const struct signatures *a, const struct signatures *b);

#endif
