#include "mpcd/migrate/founding.h"

#include <stdlib.h>

symphony_status founding_begin(struct table *table, const uint8_t cluster[ID_BYTES],
                               const struct drawn *drawn)
{
    symphony_status status =
        ledger_migration_begin(table_enter(table), cluster, &drawn->generation, drawn->sets);

    table_leave(table);
    return status;
}

/* `rows` and `values` have room for all that the records give. */
static symphony_status add_rows(struct table *table, const struct record *records, size_t count,
                                struct ledger_row *rows, struct buffer *values)
{
    size_t filled = 0;

    for (size_t i = 0; i < count; i++) {
        TRY(record_row(&records[i], &values[i], &rows[filled++]));
        filled += claim_rows(&records[i].object, &rows[filled]);
    }

    symphony_status status = ledger_migration_add(table_enter(table), rows, filled);
    table_leave(table);
    return status;
}

symphony_status founding_add(struct table *table, const struct record *records, size_t count)
{
    if (count == 0)
        return SYMPHONY_OK;

    struct ledger_row *rows = calloc(count * (1 + MAX_CLAIMS), sizeof *rows);
    struct buffer *values = calloc(count, sizeof *values);
    symphony_status status =
        rows && values ? add_rows(table, records, count, rows, values) : out_of_memory();

    for (size_t i = 0; values && i < count; i++)
        buffer_free(&values[i]);
    free(values);
    free(rows);
    return status;
}

symphony_status founding_finish(struct table *table)
{
    uint8_t root[DIGEST_BYTES];
    symphony_status status = ledger_migration_finish(table_enter(table), root);

    table_leave(table);
    return status;
}
