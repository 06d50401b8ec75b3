/*
 * The ledger's own rows. A *receipt* says what became of an entry: the *outcome* of one that
 * applied is kept under its request id, and the *refusal* of any other under its own digest. So no
 * entry is judged twice (rule 21), and a new entry for a request that has failed may still apply.
 */
#ifndef MPCD_LEDGER_OWN_ROWS_H
#define MPCD_LEDGER_OWN_ROWS_H

#include "mpcd/ledger/block.h"
#include "mpcd/ledger/draft.h"
#include "mpcd/ledger/verdict.h"

struct outcome {
    bool found;
    uint8_t entry[DIGEST_BYTES];
    struct span reply; /* valid until the draft is next used */
};

struct refusal {
    bool found;
    enum ledger_reason reason; /* REASON_NONE if its request had an outcome already */
    size_t read;
};

symphony_status outcome_get(struct draft *draft, const uint8_t request[LEDGER_REQUEST_BYTES],
                            struct outcome *outcome);
symphony_status refusal_get(struct draft *draft, const struct signed_entry *entry,
                            struct refusal *refusal);

/* The keys of one block's receipts. */
struct bundle {
    size_t count;
    uint8_t keys[MAX_BLOCK_ENTRIES][LEDGER_KEY_BYTES];
};

symphony_status outcome_put(struct draft *draft, struct bundle *bundle,
                            const struct signed_entry *entry);
symphony_status refusal_put(struct draft *draft, struct bundle *bundle,
                            const struct signed_entry *entry, const struct refusal *refusal);

/* At the end of a block: lists its receipts, and removes some that have had their time. */
symphony_status receipts_rotate(struct draft *draft, const struct bundle *bundle);

/* A host that has left none has one of serial 0 with no text. The text is valid until the draft is
 * next used. */
symphony_status note_get(struct draft *draft, unsigned host, enum note_topic topic,
                         struct note *note);
symphony_status note_put(struct draft *draft, unsigned host, const struct note *note);

/* The hashes of a generation that the head lists. */
symphony_status generation_get(struct draft *draft, const uint8_t name[DIGEST_BYTES],
                               struct ledger_generation *generation);

/* Makes it the newest. If the head is full, the oldest that is not in use goes. */
bool generation_has_room(const struct head *head);
symphony_status generation_add(struct draft *draft, const struct ledger_generation *generation,
                               uint64_t term);

#endif
