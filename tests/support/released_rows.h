/* Rows as a store of version 1 has them, dealt by a test that knows the value. */
#ifndef TESTS_SUPPORT_RELEASED_ROWS_H
#define TESTS_SUPPORT_RELEASED_ROWS_H

#include "mpcd/migrate/released_write.h"

/* One version of an object, as each party holds it. */
struct dealt {
    struct released_record of[PARTIES];
};

/* A live secret, whose id and name come from `number`, from 1. It has a run and shares of its own.
 */
struct dealt deal_released(unsigned number, uint32_t revision, struct span value);

/* An empty store that has the tables of version 1, in the test's folder. */
void open_released_store(struct store *store, const char *name, unsigned host);

/* As the release did: stores the record beside its object's current version, as an open change. */
void prepare_released(struct store *store, const struct released_record *record);

#endif
