/*
 * A *consent* says what a host wants of the next term. One that has enough signatures is a
 * *warrant*. One that has none stands for no consent.
 */
#ifndef MPCD_LEDGER_CONSENT_H
#define MPCD_LEDGER_CONSENT_H

#include "proto/start.h"

/* Of two warrants, that of the later kind counts. */
enum consent_kind {
    CONSENT_HANDOVER,   /* the keeper drains, and its own signature is enough */
    CONSENT_SEQUENCER,  /* of a quorum's operators */
    CONSENT_MEMBERS,    /* of the operators of all who stay (rule 26) */
    CONSENT_REFOUNDING, /* never a warrant: each survivor acts on its own operator's */
    CONSENT_KINDS
};

struct consent {
    enum consent_kind kind;
    uint8_t cluster[ID_BYTES];
    uint64_t basis;   /* of a handover, the keeper's term; else the first term of the members */
    uint64_t mandate; /* that the charter is to have */

    /* What its kind does not change is zero. */
    struct sequencing sequencing;
    struct members members;
    struct whereabouts whereabouts;
    uint8_t root[DIGEST_BYTES]; /* of the table that a refounding is to keep */

    struct signatures signatures;
};

/* Computes the digest of one whose fields are filled in, and leaves it without signatures. */
symphony_status consent_seal(struct consent *consent);
void put_consent(struct buffer *buffer, const struct consent *consent);
void get_consent(struct reader *reader, struct consent *consent);

static inline bool consent_is(const struct consent *consent, enum consent_kind kind)
{
    return consent->signatures.hosts && consent->kind == kind;
}

/* True if it is about the cluster as this start has it, and has not been carried out or passed. */
bool consent_is_open(const struct consent *consent, const struct start *present);

#endif
