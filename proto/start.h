/*
 * A *term* is a stretch of the ledger with one *charter*, and its *start* is what the hosts sign to
 * begin it. Clients read starts too, to follow a change of members. docs/ledger.md has the rules.
 */
#ifndef PROTO_START_H
#define PROTO_START_H

#include "proto/signatures.h"

#define LEAST_SURVIVORS 2 /* any two hosts have all seeds between them */

enum sequencer_kind { SEQUENCER_EMBEDDED, SEQUENCER_ETCD, SEQUENCER_KINDS };

/* Who puts changes in order. */
struct sequencing {
    enum sequencer_kind kind;
    unsigned keeper;             /* a member, whatever the kind */
    uint8_t place[DIGEST_BYTES]; /* names a sequencer that is no host; otherwise zero */
};

void put_sequencing(struct buffer *buffer, const struct sequencing *sequencing);
void get_sequencing(struct reader *reader, struct sequencing *sequencing);

/* Where a newcomer is reached: HOST:PORT, or "" if there is none. */
struct whereabouts {
    char text[MAX_ADDRESS_BYTES];
};

void put_whereabouts(struct buffer *buffer, const struct whereabouts *whereabouts);
void get_whereabouts(struct reader *reader, struct whereabouts *whereabouts);

struct charter {
    /* How many charters operators have consented to. Unlike the term, no cheater can raise it. */
    uint64_t mandate;
    struct members members;
    struct sequencing sequencing;
};

enum start_kind {
    START_FOUNDING,   /* signed by all members */
    START_TERM,       /* keeps the members, and is signed by a quorum */
    START_REFOUNDING, /* signed by all survivors, under a new cluster id */
    START_MEMBERS,    /* adds, removes or replaces one host, and is signed by all who stay */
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

    unsigned newcomers;                  /* the members that the parent does not have */
    struct whereabouts whereabouts;      /* of the newcomer, in a START_MEMBERS */
    uint8_t nonces[MAX_HOSTS][ID_BYTES]; /* if it begins a chain */

    struct signatures signatures;
};

/* Computes the digest of one whose fields are filled in, and leaves it without signatures. */
symphony_status start_seal(struct start *start);
void put_start(struct buffer *buffer, const struct start *start);
void get_start(struct reader *reader, struct start *start);

/* How many signatures complete it, and whether it has them, if those that it has are right. */
unsigned start_needs(const struct start *start);
bool start_is_complete(const struct start *start);

/* True if it changes these members by one host, and all who stay have signed it (rule 26). Whether
 * it is an old one is for the caller to know. */
bool start_follows(const struct members *before, struct start *start);

#endif
