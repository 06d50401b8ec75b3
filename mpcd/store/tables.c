#include "mpcd/store/tables.h"

#include "mpcd/store/catalog.h"
#include "mpcd/store/database_care.h"

#define INSERT "INSERT OR IGNORE INTO "
#define TEXT(value) "CAST(" value " AS TEXT)"
#define INTEGER(value) "CAST(" value " AS INTEGER)"

_Static_assert(SHELF_STAGED == 8, "a query below names this shelf by its number");

static bool value_is_sound(const struct row_key *key, const struct span *columns)
{
    struct buffer value = {0};
    uint64_t shelf = column_number(columns[0]);
    bool sound = shelf < LEDGER_SHELVES &&
                 unseal_value(&value, key, (enum ledger_shelf)shelf, columns[1], columns[2]);

    buffer_free(&value);
    return sound;
}

/* clang-format off */
static const struct store_table TABLES[] = {
    {TABLE_OWNER, 1, "owner", 1, "SELECT sealed FROM owner", INSERT "owner VALUES (?1)",
     owner_row_is_sound},
    {TABLE_RELEASED_OBJECTS, 1, "objects", 11,
     "SELECT " SEALED_COLUMNS ", current, since FROM objects NOT INDEXED",
     INSERT "objects (" SEALED_COLUMNS ", current, since) VALUES (?1, ?2, " TEXT("?3") ", "
         TEXT("?4") ", " INTEGER("?5") ", ?6, ?7, ?8, ?9, " INTEGER("?10") ", " INTEGER("?11") ")"},
    {TABLE_RELEASED_CHANGES, 1, "changes", 4,
     "SELECT run, object, state, open FROM changes NOT INDEXED",
     INSERT "changes VALUES (?1, ?2, " INTEGER("?3") ", " INTEGER("?4") ")"},
    {TABLE_RELEASED_TRIES, 1, "tries", 2, "SELECT pin, count FROM tries NOT INDEXED",
     INSERT "tries VALUES (?1, " INTEGER("?2") ")"},
    {TABLE_RELEASED_ALARMS, 1, "alarms", 2, "SELECT time, cause FROM alarms",
     INSERT "alarms VALUES (" TEXT("?1") ", " TEXT("?2") ", NULL)"},
    {TABLE_SHELVES, 1, "shelves", 3,
     "SELECT shelf, key, sealed FROM shelves NOT INDEXED WHERE shelf != 8",
     INSERT "shelves VALUES (" INTEGER("?1") ", ?2, ?3)", value_is_sound},
    {TABLE_SEEDS, 1, "seeds", 3, "SELECT shelf, key, sealed FROM seeds NOT INDEXED",
     INSERT "seeds VALUES (" INTEGER("?1") ", ?2, ?3)", value_is_sound},
    {TABLE_PIN_TRIES, 1, "pin_tries", 4,
     "SELECT pin, revision, count, unfinished FROM pin_tries NOT INDEXED",
     INSERT "pin_tries VALUES (?1, " INTEGER("?2") ", " INTEGER("?3") ", " INTEGER("?4") ")"},
    {TABLE_ALARMS, 1, "alarms", 3, "SELECT time, cause, members FROM alarms",
     INSERT "alarms VALUES (" TEXT("?1") ", " TEXT("?2") ", nullif(?3, x''))"},
};

/* A backup has no use for it, but a ledger that is running has. */
static const struct store_table STAGED = {
    .select = "SELECT shelf, key, sealed FROM shelves NOT INDEXED WHERE shelf = 8",
    .insert = INSERT "shelves VALUES (" INTEGER("?1") ", ?2, ?3)",
};
/* clang-format on */

const struct store_table *table_of_type(unsigned type)
{
    for (size_t i = 0; i < COUNT_OF(TABLES); i++)
        if (TABLES[i].type == type)
            return &TABLES[i];
    return NULL;
}

struct walk {
    const struct store_table *table;
    table_visitor *visit;
    void *context;
};

static symphony_status visit_row(void *context, const struct span *columns)
{
    const struct walk *walk = context;

    return walk->visit(walk->context, walk->table, columns);
}

static symphony_status walk_table(struct database *database, struct walk walk)
{
    return database_run(database, walk.table->select, NULL, visit_row, &walk);
}

symphony_status tables_visit(struct database *database, table_visitor *visit, void *context)
{
    uint64_t format = 0;

    TRY(database_format(database, &format));

    /* The two have one name. */
    unsigned other_alarms = format == RELEASED_STORE_FORMAT ? TABLE_ALARMS : TABLE_RELEASED_ALARMS;
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        bool has = false;

        TRY(database_has_table(database, TABLES[i].name, &has));
        if (has && TABLES[i].type != other_alarms)
            TRY(walk_table(database, (struct walk){&TABLES[i], visit, context}));
    }
    return SYMPHONY_OK;
}

symphony_status tables_insert(void *context, const struct store_table *table,
                              const struct span *columns)
{
    if (table->type >= TABLE_RELEASED_OBJECTS && table->type <= TABLE_RELEASED_TRIES)
        TRY(database_add_released_tables(context));
    return database_run(context, table->insert, columns, NULL, NULL);
}

symphony_status tables_complete(struct database *database, const struct row_key *key)
{
    return catalog_mend(database, key);
}

static symphony_status copy_tables(struct database *database, struct database *fresh,
                                   const struct row_key *key)
{
    bool migrating = false;

    /* The migration needs them even if they are empty. */
    TRY(database_has_table(database, "objects", &migrating));
    if (migrating)
        TRY(database_add_released_tables(fresh));
    TRY(tables_visit(database, tables_insert, fresh));
    TRY(walk_table(database, (struct walk){&STAGED, tables_insert, fresh}));
    return tables_complete(fresh, key);
}

symphony_status tables_rebuild(struct database *database, const struct row_key *key)
{
    struct database *fresh = NULL;

    TRY(database_open_scratch(IN_MEMORY, &fresh));
    database_hold(database);

    symphony_status status = copy_tables(database, fresh, key);
    if (status == SYMPHONY_OK)
        status = database_replace(database, fresh);
    database_release(database);
    database_close(fresh);
    return status;
}
