#include "mpcd/store/tables.h"

#include "mpcd/store/database_care.h"

#define INSERT "INSERT OR IGNORE INTO "
#define TEXT(value) "CAST(" value " AS TEXT)"
#define INTEGER(value) "CAST(" value " AS INTEGER)"

/* `tally` is not here, since it follows from `objects`. */
/* clang-format off */
static const struct table TABLES[] = {
    {2, 1, 1, "SELECT sealed FROM owner", INSERT "owner VALUES (?1)", owner_row_is_sound},
    {3, 1, 11,
     "SELECT " SEALED_COLUMNS ", current, since FROM objects NOT INDEXED",
     INSERT "objects (" SEALED_COLUMNS ", current, since) VALUES (?1, ?2, " TEXT("?3") ", "
         TEXT("?4") ", " INTEGER("?5") ", ?6, ?7, ?8, ?9, " INTEGER("?10") ", " INTEGER("?11") ")",
     object_row_is_sound},
    {4, 1, 4,
     "SELECT run, object, state, open FROM changes NOT INDEXED",
     INSERT "changes VALUES (?1, ?2, " INTEGER("?3") ", " INTEGER("?4") ")"},
    {5, 1, 2, "SELECT pin, count FROM tries NOT INDEXED",
     INSERT "tries VALUES (?1, " INTEGER("?2") ")"},
    {6, 1, 2, "SELECT time, cause FROM alarms",
     INSERT "alarms VALUES (" TEXT("?1") ", " TEXT("?2") ")"},
};
/* clang-format on */

const struct table *table_of_type(unsigned type)
{
    for (size_t i = 0; i < COUNT_OF(TABLES); i++)
        if (TABLES[i].type == type)
            return &TABLES[i];
    return NULL;
}

struct walk {
    const struct table *table;
    table_visitor *visit;
    void *context;
};

static symphony_status visit_row(void *context, const struct span *columns)
{
    const struct walk *walk = context;

    return walk->visit(walk->context, walk->table, columns);
}

symphony_status tables_visit(struct database *database, table_visitor *visit, void *context)
{
    for (size_t i = 0; i < COUNT_OF(TABLES); i++)
        TRY(database_run(database, TABLES[i].select, NULL, visit_row,
                         &(struct walk){&TABLES[i], visit, context}));
    return SYMPHONY_OK;
}

symphony_status tables_insert(void *context, const struct table *table, const struct span *columns)
{
    return database_run(context, table->insert, columns, NULL, NULL);
}

symphony_status tables_rebuild(struct database *database)
{
    struct database *fresh = NULL;

    TRY(database_open_scratch(IN_MEMORY, &fresh));
    database_hold(database);

    symphony_status status = tables_visit(database, tables_insert, fresh);
    if (status == SYMPHONY_OK)
        status = database_replace(database, fresh);
    database_release(database);
    database_close(fresh);
    return status;
}
