/* The first table of a migration is built in memory and staged, until all three have signed it. */
#ifndef MPCD_LEDGER_MIGRATION_H
#define MPCD_LEDGER_MIGRATION_H

#include "mpcd/ledger/draft.h"
#include "mpcd/ledger/ledger.h"
#include "mpcd/ledger/pledges.h"

struct migration {
    bool building, finished;
    struct draft draft;
    uint8_t root[DIGEST_BYTES];
};

bool migration_has_begun(const struct pledges *pledges);
void migration_end(struct ledger *ledger);

#endif
