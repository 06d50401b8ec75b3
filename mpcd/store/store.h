/*
 * This host's copy of the table, at rest, with each row sealed under the store key. Lanes read it
 * here, all at once. Only the ledger writes it.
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

/* The next object by id: of those in one token that pass a filter, or of all. */
symphony_status store_next(struct store *store, const char *token, const struct key_filter *filter,
                           const uint8_t after[ID_BYTES], struct record *record);
symphony_status store_next_any(struct store *store, const uint8_t after[ID_BYTES],
                               struct record *record);

/* The next key by id that was deleted before `time`, which is in seconds since 1970. */
bool store_next_deleted(struct store *store, uint64_t time, const uint8_t after[ID_BYTES],
                        uint8_t id[ID_BYTES]);

/* SYMPHONY_E_EXISTS if a live object has this name. */
symphony_status store_name_is_free(struct store *store, const char *token, const char *name);

/* Of live and deleted objects. */
symphony_status store_count(struct store *store, uint64_t *count);

#endif
