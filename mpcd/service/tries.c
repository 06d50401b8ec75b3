#include "mpcd/service/tries.h"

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
