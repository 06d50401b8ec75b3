#include "mpcd/ledger/table.h"

#include "mpcd/ledger/history.h"
#include "mpcd/ledger/state.h"

void table_write_part(void *context, const struct part *part, struct span bytes)
{
    struct ledger *ledger = context;

    lend_retain(ledger, part);
    if (bytes.length > 0)
        ledger->disk.put(ledger->disk.context, part->shelf, part_key(part), bytes);
    else
        ledger->disk.remove(ledger->disk.context, part->shelf, part_key(part));
}

symphony_status table_commit(struct ledger *ledger, symphony_status status,
                             const struct signed_table *table, const struct head *head)
{
    struct pledges pledges = ledger->pledges;
    bool new_term = !signatures_agree(&table->start.signatures, &pledges.table.start.signatures);

    if (new_term || table->at.height > pledges.table.at.height)
        pledges_move_to(&pledges, table);
    if (new_term && status == SYMPHONY_OK)
        status = history_add(ledger, &table->start, &pledges);
    TRY(writing_end_with(ledger, status, &pledges));

    ledger->head = *head;
    ledger->has_head = true;
    ledger->refounding_lacks_seeds = false;
    chain_forget_draft(ledger);
    catch_up_restart(ledger);
    migration_end(ledger);
    waits_look_again(ledger);
    ledger->notes.reviewed = false;
    seeds_follow_table(ledger);
    notify(ledger, EVENT_TABLE, ledger->self);
    if (new_term)
        notify(ledger, EVENT_STANDING, ledger->self);
    return SYMPHONY_OK;
}
