/*
 * Serving parts to a peer that fetches a table. This host's own table may move on meanwhile, so for
 * a while after a request it keeps the parts that it overwrites in memory.
 */
#ifndef MPCD_LEDGER_LEND_H
#define MPCD_LEDGER_LEND_H

#include "mpcd/ledger/ledger.h"
#include "mpcd/ledger/part.h"

#define MAX_WANTED_PARTS 512

/* An answer ends early only once it has this many bytes. */
#define FULL_ANSWER_BYTES (512 << 10)

struct lender {
    int64_t until;
    struct retained *buckets[4096];
    size_t bytes;
};

void lend_serve(struct ledger *ledger, unsigned host, struct reader *message);

/* What is in this part's place is about to be overwritten. */
void lend_retain(struct ledger *ledger, const struct part *part);

/* Lets go of what is retained, if nobody has asked for a while. */
void lend_expire(struct ledger *ledger);
void lend_free(struct lender *lender);

#endif
