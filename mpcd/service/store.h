/*
 * This party's shares, at rest. Each row is sealed under the store key, with its metadata as
 * associated data. Safe for all lanes at once; only the store lane makes changes. Nothing here
 * talks to peers: settle.h does.
 */
#ifndef MPCD_SERVICE_STORE_H
#define MPCD_SERVICE_STORE_H

#include "mpcd/service/cache.h"
#include "mpcd/service/database.h"
#include "proto/identity.h"
#include "proto/object.h"

#define SALT_BYTES 32

/* One version of an object, as this party holds it. */
struct record {
    struct object object;
    uint8_t shares[SIDES][SYMPHONY_MAX_KEY_BYTES];

    /* For rebuilding a lost party: the salts of the commitments to our two shares, and the
     * commitment to the share that we lack. */
    uint8_t salts[SIDES][SALT_BYTES];
    uint8_t commitment[DIGEST_BYTES];
};

struct store {
    struct database *database;
    struct cache *cache; /* of records, and of what lanes compute from them */
    unsigned party;
    uint8_t key[SECRET_BYTES];
};

/* Refuses a store that another party made, or that has another key. */
symphony_status store_open(struct store *store, const char *path, const uint8_t key[SECRET_BYTES],
                           unsigned party);
void store_close(struct store *store);

/* The current version, else E_NO_KEY: by id, name or start of the id, or the next in a token. */
symphony_status store_get(struct store *store, const uint8_t id[ID_BYTES], struct record *record);
symphony_status store_find(struct store *store, const char *token, const char *name,
                           struct record *record);
symphony_status store_find_prefix(struct store *store, const uint8_t prefix[ID_PREFIX_BYTES],
                                  struct record *record);
symphony_status store_next(struct store *store, const char *token, const uint8_t after[ID_BYTES],
                           struct record *record);

/* Likewise, the object of this name in the first token after `after` that has one. */
symphony_status store_next_token(struct store *store, const char *name, const char *after,
                                 struct record *record);

/* SYMPHONY_E_EXISTS if any version of an object has this name, even one that is not current. */
symphony_status store_name_is_free(struct store *store, const char *token, const char *name);

/*
 * A change is known by the id of the run that makes it. That id is fresh, and only that run can
 * prepare the change, so a change with no row is renounced for good, with nothing to write.
 */
enum change_state { CHANGE_RENOUNCED = 0, CHANGE_PREPARED = 1, CHANGE_COMMITTED = 2 };

/* Stores `record` beside the object's current version, or with NULL the intent to delete it. An
 * object can have one open change. */
symphony_status store_prepare(struct store *store, const uint8_t change[ID_BYTES],
                              const uint8_t object[ID_BYTES], const struct record *record);

/* Commits or renounces an open change. Both versions stay. */
symphony_status store_decide(struct store *store, const uint8_t change[ID_BYTES],
                             enum change_state decision);

/* Drops the version that the decision made needless, from the disk too. */
symphony_status store_close_change(struct store *store, const uint8_t change[ID_BYTES]);

symphony_status store_change_state(struct store *store, const uint8_t change[ID_BYTES],
                                   enum change_state *state);

#define MAX_OPEN_CHANGES 8
struct open_changes {
    uint8_t ids[MAX_OPEN_CHANGES][ID_BYTES]; /* the newest first, and then zeros */
    size_t count;
};
symphony_status store_open_changes(struct store *store, struct open_changes *changes);

#endif
