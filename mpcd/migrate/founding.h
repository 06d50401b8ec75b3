/* Handing one attempt to the ledger. Each call gives SYMPHONY_E_EXISTS once a table is founded. */
#ifndef MPCD_MIGRATE_FOUNDING_H
#define MPCD_MIGRATE_FOUNDING_H

#include "mpcd/table/mask.h"

symphony_status founding_begin(struct table *table, const uint8_t cluster[ID_BYTES],
                               const struct drawn *drawn);

/* Each record's own row and its claims, in one transaction. */
symphony_status founding_add(struct table *table, const struct record *records, size_t count);

/* The ledger then signs the table, and founds it once it has the peers' signatures of the same. */
symphony_status founding_finish(struct table *table);

#endif
