/*
 * What hosts sign besides entries: checkpoints, starts and consents. Each has a label of its own,
 * and names the cluster id. One that has no signature stands for none.
 *
 * The *_seal() functions compute the digest of a statement whose fields have been filled in, and
 * leave it without signatures.
 */
#ifndef MPCD_LEDGER_STATEMENTS_H
#define MPCD_LEDGER_STATEMENTS_H

#include "mpcd/ledger/signatures.h"

/* "At this term and height stands this block, and after it the table has this root." */
struct checkpoint {
    uint8_t cluster[ID_BYTES];
    uint64_t term, height;
    uint8_t block[DIGEST_BYTES];
    uint8_t root[DIGEST_BYTES];
    struct signatures signatures;
};

symphony_status checkpoint_seal(struct checkpoint *checkpoint);
void put_checkpoint(struct buffer *buffer, const struct checkpoint *checkpoint);
void get_checkpoint(struct reader *reader, struct checkpoint *checkpoint);

/* By term, and then by height. */
bool checkpoint_is_newer(const struct checkpoint *a, const struct checkpoint *than);

enum sequencer_kind { SEQUENCER_EMBEDDED, SEQUENCER_KINDS };

/* What a term fixes. */
struct charter {
    /* How many charters operators have consented to. Unlike the term, no cheater can raise it. */
    uint64_t mandate;
    struct ledger_members members;
    enum sequencer_kind sequencer;
    unsigned keeper;
};

/* "My operator wants this charter." A quorum's consents are a *warrant*. */
struct consent {
    uint8_t cluster[ID_BYTES];
    struct charter charter;
    struct signatures signatures;
};

symphony_status consent_seal(struct consent *consent);
void put_consent(struct buffer *buffer, const struct consent *consent);
void get_consent(struct reader *reader, struct consent *consent);

enum start_kind {
    START_FOUNDING,   /* signed by all members */
    START_TERM,       /* signed by a quorum */
    START_REFOUNDING, /* signed by all but the newcomer, under a new cluster id */
    START_KINDS
};

/* "This term begins with this charter, from this table." */
struct start {
    enum start_kind kind;
    uint8_t cluster[ID_BYTES];
    uint64_t term;
    struct charter charter;
    uint64_t members_since;       /* the first term that had these members */
    uint8_t parent[DIGEST_BYTES]; /* the start of the table's own term; zero at a founding */
    uint64_t height;
    uint8_t root[DIGEST_BYTES];

    /* Not of a START_TERM. */
    unsigned newcomers;
    uint8_t nonces[LEDGER_HOSTS][ID_BYTES];

    struct signatures signatures;
};

symphony_status start_seal(struct start *start);
void put_start(struct buffer *buffer, const struct start *start);
void get_start(struct reader *reader, struct start *start);

/* How many signatures complete it, and whether it has them, if those that it has are right. */
unsigned start_needs(const struct start *start);
bool start_is_complete(const struct start *start);

/* The start of a term, and a checkpoint in that term. At the start's own height the checkpoint has
 * no block and no signatures: the start vouches for it. */
struct signed_table {
    struct start start;
    struct checkpoint at;
};

struct signed_table table_at_start(const struct start *start);
void put_signed_table(struct buffer *buffer, const struct signed_table *table);
void get_signed_table(struct reader *reader, struct signed_table *table);

/* Checks its signatures by the keys in its start. Whether those are the cluster's keys is for the
 * caller to know. */
bool signed_table_check(struct signed_table *table);

#endif
