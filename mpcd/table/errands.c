#include "mpcd/table/errands.h"

#include <string.h>

#include "mpcd/table/table_inside.h"
#include "proto/codec.h"

void table_await_errand(struct table *table, struct ledger_errand *errand)
{
    pthread_mutex_lock(&table->lock);
    while (!ledger_take_errand(table->ledger, errand, table_now(table)))
        pthread_cond_wait(&table->errand_due, &table->lock);
    pthread_mutex_unlock(&table->lock);
}

void table_end_errand(struct table *table, struct ledger_errand *errand,
                      const struct ledger_answer *answer)
{
    struct ledger *ledger = table_enter(table);

    ledger_end_errand(ledger, errand, answer, table_now(table));
    table_leave(table);
}

/* In a transaction. */
static void remove_all_but(const struct ledger_disk *disk, struct span kept)
{
    struct buffer from = {.public = true}, place = {.public = true};

    while (!from.failed &&
           disk->seek(disk->context, SHELF_ACCESS, buffer_span(&from), &place) == SYMPHONY_OK) {
        if (!span_equal(buffer_span(&place), kept))
            disk->remove(disk->context, SHELF_ACCESS, buffer_span(&place));
        buffer_set(&from, buffer_span(&place));
        put_u8(&from, 0);
    }
    buffer_free(&from);
    buffer_free(&place);
}

symphony_status table_put_access(struct table *table, const uint8_t place[DIGEST_BYTES],
                                 struct span access)
{
    struct ledger_disk disk = shelves_disk(&table->shelves);
    struct ledger_standing standing;

    ledger_standing(table_enter(table), &standing);
    disk.begin(disk.context);
    remove_all_but(&disk, digest_span(standing.sequencing.place));
    disk.put(disk.context, SHELF_ACCESS, digest_span(place), access);

    symphony_status status = disk.end(disk.context, true);
    table->access_changes++;
    table_leave(table);
    return status;
}

symphony_status table_get_access(struct table *table, const uint8_t place[DIGEST_BYTES],
                                 struct buffer *access)
{
    struct ledger_disk disk = shelves_disk(&table->shelves);

    table_enter(table);

    symphony_status status = disk.get(disk.context, SHELF_ACCESS, digest_span(place), access);
    table_leave(table);
    return status;
}

uint64_t table_access_changes(struct table *table)
{
    return table->access_changes;
}
