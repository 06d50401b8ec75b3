#include "mpcd/access/tries.h"

#include <sodium.h>

symphony_status tries_count(struct database *database, const uint8_t pin[ID_BYTES], uint64_t *count)
{
    return database_number(database, "SELECT count FROM tries WHERE pin = ?1",
                           VALUES({pin, ID_BYTES}), count);
}

symphony_status tries_add(struct database *database, const uint8_t pin[ID_BYTES])
{
    return database_run(
        database, "INSERT INTO tries VALUES (?1, 1) ON CONFLICT DO UPDATE SET count = count + 1",
        VALUES({pin, ID_BYTES}), NULL, NULL);
}

symphony_status tries_forget(struct database *database, const uint8_t *pin)
{
    return database_run(database, "DELETE FROM tries WHERE ?1 IS NULL OR pin = ?1",
                        VALUES({pin, pin ? ID_BYTES : 0}), NULL, NULL);
}

struct locked {
    struct store *store;
    record_visitor *visit;
    void *context;
};

static symphony_status visit_pin(void *context, const struct span *columns)
{
    const struct locked *locked = context;
    struct record pin;

    if (columns->length == ID_BYTES &&
        store_get(locked->store, columns->bytes, &pin) == SYMPHONY_OK)
        locked->visit(locked->context, &pin);
    sodium_memzero(&pin, sizeof pin);
    return SYMPHONY_OK;
}

symphony_status tries_visit_locked(struct store *store, record_visitor *visit, void *context)
{
    return database_run(store->database, "SELECT pin FROM tries WHERE count >= CAST(?1 AS INTEGER)",
                        VALUES(NUMBER_VALUE(SYMPHONY_MAX_PIN_TRIES)), visit_pin,
                        &(struct locked){store, visit, context});
}
