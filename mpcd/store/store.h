/*
 * This host's shares, at rest. Each row is sealed under the store key, with its metadata as
 * associated data. Safe for all lanes at once; only the store lane writes, through store_write.h.
 * Nothing here talks to peers: settle.h and mend.h do.
 */
#ifndef MPCD_STORE_STORE_H
#define MPCD_STORE_STORE_H

#include <stdatomic.h>

#include "mpcd/store/cache.h"
#include "mpcd/store/database.h"
#include "mpcd/store/record.h"

struct store {
    struct database *database;
    struct cache *cache; /* of records, and of what lanes compute from them */
    struct row_key key;
    atomic_bool damaged; /* a row may be unsound or missing, so the stores should be compared */
};

/* Refuses a store that another host made, or that has another key. */
symphony_status store_open(struct store *store, const char *path, const uint8_t key[SECRET_BYTES],
                           unsigned host);
void store_close(struct store *store);

/* The columns of `objects` that the seal vouches for. A row must begin with them. */
#define SEALED_COLUMNS "id, run, token, name, state, metadata, sealed, label, alias"
bool object_row_is_sound(const struct row_key *key, const struct span *columns);
bool owner_row_is_sound(const struct row_key *key, const struct span *columns);

/* A random secret that the store keeps sealed for its host, and that a refresh replaces. */
symphony_status store_get_secret(struct store *store, uint8_t secret[SECRET_BYTES]);
symphony_status store_replace_secret(struct store *store);

/* The current version of a live object, else E_NO_KEY:
 * by id, by name, or by the start of its id. */
symphony_status store_get(struct store *store, const uint8_t id[ID_BYTES], struct record *record);
symphony_status store_find(struct store *store, const char *token, const char *name,
                           struct record *record);
symphony_status store_find_prefix(struct store *store, const uint8_t prefix[ID_PREFIX_BYTES],
                                  struct record *record);

/* Likewise, the object of this name in the first token after `after` that has one. */
symphony_status store_next_token(struct store *store, const char *name, const char *after,
                                 struct record *record);

/* The current version of an object in any state. */
symphony_status store_get_any(struct store *store, const uint8_t id[ID_BYTES],
                              struct record *record);

/* The next object by id: of those in one token that pass a filter, or of all that have a value. */
symphony_status store_next(struct store *store, const char *token, const struct key_filter *filter,
                           const uint8_t after[ID_BYTES], struct record *record);
symphony_status store_next_shared(struct store *store, const uint8_t after[ID_BYTES],
                                  struct record *record);

/* Of objects that have been deleted for `seconds`, by this host's clock. */
bool store_has_expired(struct store *store, uint64_t seconds, const uint8_t id[ID_BYTES]);
bool store_next_expired(struct store *store, uint64_t seconds, const uint8_t after[ID_BYTES],
                        uint8_t id[ID_BYTES]);

/* SYMPHONY_E_EXISTS if any live version of an object has this name,
 * even one that is not current. */
symphony_status store_name_is_free(struct store *store, const char *token, const char *name);

/* How many versions have a value. */
symphony_status store_count(struct store *store, uint64_t *count);

/* The rows that a survey has set aside. */
#define SET_ASIDE                                                                                  \
    "FROM objects WHERE NOT current AND id NOT IN (SELECT object FROM changes WHERE open)"

/* Visits up to `most` current versions in the order of their ids. A row that is not sound is
 * skipped and set aside: no lookup meets it again. */
typedef void record_visitor(void *context, const struct record *record);
symphony_status store_survey(struct store *store, const uint8_t after[ID_BYTES], size_t most,
                             record_visitor *visit, void *context);

/* Two stores have the same epoch exactly if they hold the same versions of the same objects. */
struct census {
    char epoch[17];
    uint64_t objects[OBJECT_GONE + 1]; /* by state */
};
symphony_status store_census(struct database *database, struct census *census);

#endif
