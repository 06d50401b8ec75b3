/* Putting a table in place from the parts that are staged and those that are there already. */
#ifndef MPCD_LEDGER_INSTALL_H
#define MPCD_LEDGER_INSTALL_H

#include "mpcd/ledger/checkpoint.h"
#include "mpcd/ledger/ledger.h"
#include "mpcd/ledger/part.h"

enum presence {
    PART_DONE,     /* it is in its place, and so is all that is below it */
    PART_IN_PLACE, /* but something below it may not be */
    PART_STAGED,
    PART_MISSING,
};

/* Unless the part is missing, it is then in `bytes`. */
enum presence install_locate(const struct ledger *ledger, const struct part *part,
                             struct buffer *bytes);

/* One transaction. It fails, and changes nothing, if a part is missing. */
symphony_status install(struct ledger *ledger, const struct signed_table *table);

/* In a transaction. */
void install_clear_staged(struct ledger *ledger);

#endif
