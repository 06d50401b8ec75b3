#include "mpcd/mpcctl/backup_check.h"

#include <sodium.h>

#include "mpcd/migrate/released_store.h"
#include "mpcd/store/database_care.h"

static symphony_status damaged_object(struct span id)
{
    char hex[2 * ID_BYTES + 1];

    sodium_bin2hex(hex, sizeof hex, id.bytes, min_size(id.length, ID_BYTES));
    return fail(SYMPHONY_E_VERDICT, "the store's row of the object %s is damaged", hex);
}

static symphony_status check_seal(const struct row_key *key, const struct store_table *table,
                                  const struct span *columns)
{
    if (table->type == TABLE_RELEASED_OBJECTS)
        return released_row_is_sound(key, columns) ? SYMPHONY_OK : damaged_object(columns[0]);
    if (!table->is_sound || table->is_sound(key, columns))
        return SYMPHONY_OK;
    if (table->type == TABLE_OWNER)
        return fail(SYMPHONY_E_VERDICT,
                    "the store is damaged, or belongs to another party or store key");
    return fail(SYMPHONY_E_VERDICT, "a row of the store is damaged");
}

symphony_status check_row(void *context, const struct store_table *table,
                          const struct span *columns)
{
    struct row_check *check = context;

    TRY(check_seal(check->key, table, columns));
    check->has_owner |= table->type == TABLE_OWNER;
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
    bool released = false;

    TRY(database_check_format(store));
    TRY(database_check(store));
    TRY(released_tables_exist(store, &released));
    if (released)
        TRY(database_run(store, "SELECT id " RELEASED_SET_ASIDE, NULL, refuse_set_aside, NULL));
    TRY(tables_visit(store, check_row, check));
    return check_complete(check);
}

symphony_status check_store(struct database *store, struct row_check check)
{
    symphony_status status = check_all(store, &check);

    return status != SYMPHONY_OK && database_is_damaged(store) ? SYMPHONY_E_VERDICT : status;
}
