/* Opening the store, and what it holds besides the table. The lookups are in lookup.c. */
#include "mpcd/store/store.h"

#include <sodium.h>
#include <string.h>

#include "mpcd/store/database_care.h"

bool owner_row_is_sound(const struct row_key *key, const struct span *columns)
{
    struct buffer secret = {0};
    bool sound = unseal_row(&secret, key, span_of_text(""), columns[0]);

    buffer_free(&secret);
    return sound;
}

struct owner {
    const struct store *store;
    struct buffer secret;
};

static symphony_status read_owner(void *context, const struct span *columns)
{
    struct owner *owner = context;

    return unseal_row(&owner->secret, &owner->store->key, span_of_text(""), columns[0])
               ? SYMPHONY_OK
               : SYMPHONY_E_CONFIG;
}

symphony_status store_get_secret(struct store *store, uint8_t secret[SECRET_BYTES])
{
    struct owner owner = {store};
    symphony_status status =
        database_run(store->database, "SELECT sealed FROM owner", NULL, read_owner, &owner);

    if (status == SYMPHONY_OK && owner.secret.length == SECRET_BYTES)
        memcpy(secret, owner.secret.bytes, SECRET_BYTES);
    else if (status != SYMPHONY_E_SYSTEM)
        status = fail(SYMPHONY_E_CONFIG,
                      "%s belongs to another party or another store key: check party and store_key",
                      database_path(store->database));
    buffer_free(&owner.secret);
    return status;
}

static symphony_status write_secret(struct store *store, const char *sql)
{
    struct buffer sealed = {0};
    uint8_t secret[SECRET_BYTES];

    randombytes_buf(secret, sizeof secret);
    seal_row(&sealed, &store->key, span_of_text(""), (struct span){secret, sizeof secret});
    sodium_memzero(secret, sizeof secret);

    symphony_status status = sealed.failed ? out_of_memory()
                                           : database_run(store->database, sql,
                                                          VALUES(buffer_span(&sealed)), NULL, NULL);
    buffer_free(&sealed);
    return status;
}

symphony_status store_replace_secret(struct store *store)
{
    TRY(write_secret(store, "UPDATE owner SET sealed = ?1"));
    database_dropped(store->database);
    return SYMPHONY_OK;
}

static symphony_status open_databases(struct store *store, const char *path)
{
    uint8_t secret[SECRET_BYTES];

    TRY(database_open(path, &store->database));
    TRY(write_secret(store, "INSERT INTO owner SELECT ?1 WHERE NOT EXISTS (SELECT * FROM owner)"));

    /* The secret also shows whether the key and the host are the ones that made the store. */
    TRY(store_get_secret(store, secret));
    sodium_memzero(secret, sizeof secret);
    return database_open_beside(store->database, &store->reader);
}

symphony_status store_open(struct store *store, const char *path, const uint8_t key[SECRET_BYTES],
                           unsigned host)
{
    *store = (struct store){.cache = cache_new(), .key.host = host};
    memcpy(store->key.key, key, SECRET_BYTES);

    symphony_status status = store->cache ? open_databases(store, path) : out_of_memory();
    if (status != SYMPHONY_OK)
        store_close(store);
    return status;
}

void store_close(struct store *store)
{
    /* The last to close empties the log, which a reader cannot. */
    database_close(store->reader);
    database_close(store->database);
    cache_free(store->cache);
    sodium_memzero(store, sizeof *store);
}

void store_suspect(struct store *store, const uint8_t *row)
{
    store->misindexed = true;
    if (store->on_suspicion)
        store->on_suspicion(store->context, row);
}

bool store_has_released_rows(struct store *store)
{
    bool has_table = false;
    uint64_t has_rows = 0;

    if (database_has_table(store->reader, "objects", &has_table) != SYMPHONY_OK)
        return true;
    return has_table && (database_number(store->reader, "SELECT EXISTS (SELECT * FROM objects)",
                                         NULL, &has_rows) != SYMPHONY_OK ||
                         has_rows);
}
