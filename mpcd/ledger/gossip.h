/*
 * A host's *news* is all of its state that others act on, in one message. It is sent whenever it
 * changes, and the last one counts. A host that is out of step with a peer asks for its news, less
 * and less often. So nothing needs to be acknowledged or sent again.
 */
#ifndef MPCD_LEDGER_GOSSIP_H
#define MPCD_LEDGER_GOSSIP_H

#include "mpcd/ledger/ledger.h"
#include "mpcd/ledger/pledges.h"

/* A peer's own word. No signature in it has been checked. */
struct news {
    bool asks;  /* for the receiver's news */
    bool ready; /* it is in office, and has stored the seeds that its table needs */
    bool has_old_seeds, has_released_rows, disk_failed;
    struct members roster;
    uint8_t generation[DIGEST_BYTES]; /* its table's newest */
    struct pledges pledges;
};

void put_news(struct buffer *buffer, const struct news *news);
void get_news(struct reader *reader, struct news *news);

struct peer {
    bool linked, heard; /* the news is from its present link */
    struct news news;
    enum { TABLE_UNCHECKED, TABLE_SOUND, TABLE_FALSE } table;

    bool owed, unanswered;
    int64_t asked_at, unanswered_since;
    int ask_delay_ms;
};

unsigned linked_peers(const struct ledger *ledger);

/* The members that have been heard, and are under this host's cluster id. */
unsigned chain_peers(const struct ledger *ledger);

/* Those of them that have not left a question unanswered for long. */
unsigned answering_peers(const struct ledger *ledger);

/* True if a quorum has said that it is in this host's term, has its table or a later one, and has
 * the seeds. No later term can then undo that table (rule 19). */
bool table_is_acknowledged(const struct ledger *ledger);

/* This host's news has changed. */
void gossip_spread(struct ledger *ledger);

/* Asks a peer again soon, if it is out of step. */
void gossip_hasten(struct ledger *ledger, unsigned host);

void gossip_receive(struct ledger *ledger, unsigned host, struct reader *message);
void gossip_send(struct ledger *ledger);

#endif
