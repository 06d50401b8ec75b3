/* Reading the tables of a store of version 1, which docs/formats.md describes. */
#ifndef MPCD_MIGRATE_RELEASED_STORE_H
#define MPCD_MIGRATE_RELEASED_STORE_H

#include "mpcd/migrate/released_record.h"
#include "mpcd/store/census.h"
#include "mpcd/store/tables.h"

/* Of a row of `objects` that begins with SEALED_COLUMNS. */
bool released_row_is_sound(const struct row_key *key, const struct span *columns);

/* The rows that a survey has set aside. */
#define RELEASED_SET_ASIDE                                                                         \
    "FROM objects WHERE NOT current AND id NOT IN (SELECT object FROM changes WHERE open)"

symphony_status released_tables_exist(struct database *database, bool *exist);

/* The current version of an object in any state, else SYMPHONY_E_NO_KEY. */
symphony_status released_get(struct store *store, const uint8_t id[ID_BYTES],
                             struct released_record *record);

enum survey_kind { SURVEY_ALL, SURVEY_VALUES /* leaves out the tombstones */ };

/* Visits up to `most` current versions in the order of their ids. A row that is not sound is
 * skipped and set aside: no lookup meets it again. */
typedef void released_visitor(void *context, const struct released_record *record);
symphony_status released_survey(struct store *store, enum survey_kind kind,
                                const uint8_t after[ID_BYTES], size_t most, released_visitor *visit,
                                void *context);

/* Two stores have the same epoch exactly if they hold the same versions of the same objects. */
symphony_status released_census(struct database *database, struct census *census);

#endif
