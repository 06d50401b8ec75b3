#include "mpcd/mpcctl/backup_check.h"

#include <sodium.h>
#include <string.h>

#include "mpcd/store/database_care.h"

static bool is_sound(const struct row_check *check, const struct table *table,
                     const struct span *columns)
{
    struct row_key key = {.host = check->host};

    memcpy(key.key, check->store_key, SECRET_BYTES);

    bool sound = !table->is_sound || table->is_sound(&key, columns);
    sodium_memzero(&key, sizeof key);
    return sound;
}

static symphony_status damaged_object(struct span id)
{
    char hex[2 * ID_BYTES + 1];

    sodium_bin2hex(hex, sizeof hex, id.bytes, min_size(id.length, ID_BYTES));
    return fail(SYMPHONY_E_VERDICT, "the store's row of the object %s is damaged", hex);
}

symphony_status check_row(void *context, const struct table *table, const struct span *columns)
{
    struct row_check *check = context;
    bool is_owner = table->is_sound == owner_row_is_sound;

    if (!is_sound(check, table, columns))
        return is_owner ? fail(SYMPHONY_E_VERDICT,
                               "the store is damaged, or belongs to another party or store key")
                        : damaged_object(columns[0]);
    check->has_owner |= is_owner;
    return check->visit ? check->visit(check->context, table, columns) : SYMPHONY_OK;
}

symphony_status check_complete(const struct row_check *check)
{
    return check->has_owner ? SYMPHONY_OK
                            : fail(SYMPHONY_E_VERDICT, "the store is damaged: it has no owner");
}

static symphony_status refuse_set_aside(void *context, const struct span *columns)
{
    (void)context;
    return damaged_object(columns[0]);
}

static symphony_status check_all(struct database *store, struct row_check *check)
{
    TRY(database_check_format(store));
    TRY(database_check(store));
    TRY(database_run(store, "SELECT id " SET_ASIDE, NULL, refuse_set_aside, NULL));
    TRY(tables_visit(store, check_row, check));
    return check_complete(check);
}

symphony_status check_store(struct database *store, struct row_check check)
{
    symphony_status status = check_all(store, &check);

    return status != SYMPHONY_OK && database_is_damaged(store) ? SYMPHONY_E_VERDICT : status;
}
