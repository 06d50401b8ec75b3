/* The signatures of several hosts on one digest. */
#ifndef PROTO_SIGNATURES_H
#define PROTO_SIGNATURES_H

#include "proto/members.h"

struct signatures {
    unsigned hosts;
    uint8_t digest[DIGEST_BYTES]; /* never sent: the receiver computes it from what is signed */
    uint8_t of[MAX_HOSTS][SIGNATURE_BYTES];
};

/* Has none yet, on an encoded statement, which it frees. */
symphony_status signatures_begin(struct signatures *signatures, const char *label,
                                 struct buffer *statement);

void put_signatures(struct buffer *buffer, const struct signatures *signatures);

/* Reads the signatures that follow `statement`. They are still to be checked. */
void get_signatures(struct reader *reader, const char *label, struct span statement,
                    struct signatures *signatures);

void signatures_add(struct signatures *signatures, unsigned host, const struct signer *signer);

/* Drops those that are wrong, and returns the hosts that are left. */
unsigned signatures_check(struct signatures *signatures, const struct members *members);

/* If both are on one digest, takes over those that are right, until there are `enough`. Wrong ones
 * are dropped from `from`, so that none costs a second check. */
void signatures_gather(struct signatures *into, struct signatures *from,
                       const struct members *members, unsigned enough);

/* True if both have a signature, and are on one digest. */
bool signatures_agree(const struct signatures *a, const struct signatures *b);

#endif
