/* What a block does to a table. It depends on nothing else, so all hosts come to the same root. */
#ifndef MPCD_LEDGER_EXECUTE_H
#define MPCD_LEDGER_EXECUTE_H

#include "mpcd/ledger/checkpoint.h"
#include "mpcd/ledger/own_rows.h"

/* True if an entry of this term and time can no longer apply to a table in the term of `start`. */
bool entry_has_lapsed(const struct head *head, const struct start *start, uint64_t term,
                      uint64_t time);

/* An entry is *open* if a block of this term would judge it: it is of this cluster id and term, has
 * not lapsed, and has no receipt. One that is closed changes nothing, and leaves no trace. */
symphony_status entry_is_open(struct draft *draft, const struct start *start,
                              const struct signed_entry *entry, bool *open);

/* Judges the block's entries in their order, and seals the draft. */
symphony_status execute_block(struct draft *draft, const struct start *start, struct span block,
                              struct vetted_entries *vetted);

#endif
