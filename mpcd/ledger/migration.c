#include "mpcd/ledger/install.h"
#include "mpcd/ledger/own_rows.h"
#include "mpcd/ledger/state.h"

bool migration_has_begun(const struct pledges *pledges)
{
    return !sodium_is_zero(pledges->attempt, ID_BYTES);
}

void migration_end(struct ledger *ledger)
{
    if (ledger->migration.building)
        draft_free(&ledger->migration.draft);
    ledger->migration.building = ledger->migration.finished = false;
}

static symphony_status is_possible(const struct ledger *ledger)
{
    if (ledger->pledges.founded)
        return fail(SYMPHONY_E_EXISTS, "the cluster has its table already");
    if (ledger->fetch.active)
        return fail(SYMPHONY_E_UNAVAILABLE, "this host is taking the table of an earlier attempt");
    return SYMPHONY_OK;
}

static symphony_status is_building(const struct ledger *ledger)
{
    TRY(is_possible(ledger));
    return ledger->migration.building ? SYMPHONY_OK
                                      : fail(SYMPHONY_E_USAGE, "no migration is under way");
}

/* Ends a transaction. A failure ends the attempt too, since its draft is then of no use. */
static symphony_status end_step(struct ledger *ledger, symphony_status status)
{
    status = writing_end(ledger, status);
    if (status != SYMPHONY_OK)
        migration_end(ledger);
    return status;
}

static void stage_part(void *context, const struct part *part, struct span bytes)
{
    part_stage(context, part, bytes);
}

symphony_status ledger_migration_begin(struct ledger *ledger, const uint8_t cluster[ID_BYTES],
                                       const struct ledger_generation *generation,
                                       const struct ledger_seeds sets[SEED_SETS])
{
    struct migration *migration = &ledger->migration;
    struct pledges pledges = ledger->pledges;

    TRY(is_possible(ledger));
    memcpy(pledges.attempt, cluster, ID_BYTES);
    if (!migration_has_begun(&pledges) || id_equal(cluster, ledger->pledges.attempt))
        return fail(SYMPHONY_E_USAGE, "each attempt at a migration needs a new cluster id");
    migration_end(ledger);
    draft_init(&migration->draft, &ledger->disk, &(struct head){0});
    migration->building = true;

    symphony_status status = generation_add(&migration->draft, generation, 1);
    writing_begin(ledger);
    install_clear_staged(ledger);
    if (status == SYMPHONY_OK)
        status = seeds_store_attempt(ledger, cluster, generation, sets);
    status = writing_end_with(ledger, status, &pledges);
    if (status != SYMPHONY_OK)
        migration_end(ledger);
    return status;
}

static symphony_status add_row(struct draft *draft, const struct ledger_row *row)
{
    struct slot slot;

    TRY(draft_find(draft, REALM_ROWS, row->key, &slot));
    if (slot.kind != SLOT_EMPTY || row->value.length > LEDGER_MAX_VALUE_BYTES ||
        !(digest_is_zero(row->generation) || head_find(&draft->head, row->generation) == 0))
        return fail(SYMPHONY_E_USAGE,
                    "a migrated row comes twice, is too long, or is of another generation");
    return draft_put(draft, REALM_ROWS, row);
}

symphony_status ledger_migration_add(struct ledger *ledger, const struct ledger_row *rows,
                                     size_t count)
{
    struct draft *draft = &ledger->migration.draft;
    symphony_status status = SYMPHONY_OK;

    TRY(is_building(ledger));
    writing_begin(ledger);
    for (size_t i = 0; i < count && status == SYMPHONY_OK; i++) {
        status = add_row(draft, &rows[i]);
        if (status == SYMPHONY_OK)
            draft_flush_rows(draft, stage_part, &ledger->disk);
    }
    return end_step(ledger, status);
}

symphony_status ledger_migration_finish(struct ledger *ledger, uint8_t root[DIGEST_BYTES])
{
    struct migration *migration = &ledger->migration;

    TRY(is_building(ledger));
    writing_begin(ledger);

    symphony_status status = draft_seal(&migration->draft);
    if (status == SYMPHONY_OK)
        status = draft_write(&migration->draft, stage_part, &ledger->disk);
    TRY(end_step(ledger, status));
    memcpy(migration->root, migration->draft.root, DIGEST_BYTES);
    memcpy(root, migration->root, DIGEST_BYTES);
    migration_end(ledger);
    migration->finished = true;
    return SYMPHONY_OK;
}
