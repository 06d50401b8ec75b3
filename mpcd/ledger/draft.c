#include "mpcd/ledger/draft.h"

#include "proto/codec.h"

void draft_init(struct draft *draft, const struct ledger_disk *disk, const struct head *head)
{
    *draft = (struct draft){disk, *head, .log.public = true, .scratch.public = true};
    for (enum realm realm = 0; realm < REALMS; realm++)
        tree_init(&draft->trees[realm], disk, realm, head->tops[realm]);
}

void draft_free(struct draft *draft)
{
    for (enum realm realm = 0; realm < REALMS; realm++)
        tree_free(&draft->trees[realm]);
    buffer_free(&draft->log);
    buffer_free(&draft->scratch);
}

static symphony_status of_tree(struct draft *draft, enum realm realm, symphony_status status)
{
    if (status == SYMPHONY_E_MISMATCH)
        memcpy(draft->damaged, draft->trees[realm].damaged.prefix, LEDGER_KEY_BYTES);
    return status;
}

symphony_status draft_find(struct draft *draft, enum realm realm,
                           const uint8_t key[LEDGER_KEY_BYTES], struct slot *found)
{
    return of_tree(draft, realm, tree_find(&draft->trees[realm], key, found));
}

symphony_status draft_seek(struct draft *draft, enum realm realm,
                           const uint8_t from[LEDGER_KEY_BYTES], struct slot *found)
{
    return of_tree(draft, realm, tree_seek(&draft->trees[realm], from, found));
}

/* A slot's note is where the log has its row, or 0 if the disk has it. */
static struct span logged_row(const struct draft *draft, size_t note)
{
    struct reader log = reader_of(buffer_span(&draft->log));

    get_span(&log, note);
    return get_blob(&log);
}

symphony_status draft_get(struct draft *draft, enum realm realm,
                          const uint8_t key[LEDGER_KEY_BYTES], struct ledger_row *row, bool *found)
{
    struct slot slot;

    *row = (struct ledger_row){0};
    TRY(draft_find(draft, realm, key, &slot));
    *found = slot.kind == SLOT_ROW;
    if (!*found)
        return SYMPHONY_OK;

    struct part part = part_of(rows_shelf(realm), key, 0, slot.digest);
    if (slot.note ? ledger_row_decode(logged_row(draft, slot.note), row)
                  : part_read(draft->disk, &part, &draft->scratch) &&
                        ledger_row_decode(buffer_span(&draft->scratch), row))
        return SYMPHONY_OK;
    memcpy(draft->damaged, key, LEDGER_KEY_BYTES);
    return fail(SYMPHONY_E_MISMATCH, "a row of the table is damaged");
}

static void count_row(struct head *head, const struct ledger_row *row, int step)
{
    size_t generation = head_find(head, row->generation);

    head->rows += (uint64_t)step;
    if (generation < head->generation_count)
        head->generations[generation].rows += (uint64_t)step;
}

static symphony_status set_row(struct draft *draft, enum realm realm, const struct ledger_row *row,
                               enum slot_kind kind)
{
    const uint8_t *key = row->key;
    struct slot slot = {kind};

    if (realm == REALM_ROWS) {
        struct ledger_row old;
        bool found;

        TRY(draft_get(draft, realm, key, &old, &found));
        if (found)
            count_row(&draft->head, &old, -1);
        if (kind == SLOT_ROW)
            count_row(&draft->head, row, 1);
    }
    memcpy(slot.key, key, LEDGER_KEY_BYTES);
    buffer_clear(&draft->scratch);
    if (kind == SLOT_ROW) {
        put_ledger_row(&draft->scratch, row);
        ledger_row_digest(buffer_span(&draft->scratch), slot.digest);
    }

    struct part part = part_of(rows_shelf(realm), key, 0, slot.digest);
    put_part(&draft->log, &part);
    slot.note = draft->log.length;
    put_blob(&draft->log, buffer_span(&draft->scratch));
    if (draft->scratch.failed || draft->log.failed)
        return out_of_memory();
    return of_tree(draft, realm, tree_set(&draft->trees[realm], &slot));
}

symphony_status draft_put(struct draft *draft, enum realm realm, const struct ledger_row *row)
{
    return set_row(draft, realm, row, SLOT_ROW);
}

symphony_status draft_remove(struct draft *draft, enum realm realm,
                             const uint8_t key[LEDGER_KEY_BYTES])
{
    struct ledger_row row = {0};

    memcpy(row.key, key, LEDGER_KEY_BYTES);
    return set_row(draft, realm, &row, SLOT_EMPTY);
}

static void write_rows(const struct draft *draft, part_writer *write, void *context)
{
    for (struct reader log = reader_of(buffer_span(&draft->log)); log.rest.length > 0;) {
        struct part part;

        get_part(&log, &part);
        write(context, &part, get_blob(&log));
    }
}

void draft_flush_rows(struct draft *draft, part_writer *write, void *context)
{
    write_rows(draft, write, context);
    buffer_clear(&draft->log);
}

symphony_status draft_seal(struct draft *draft)
{
    for (enum realm realm = 0; realm < REALMS; realm++)
        TRY(tree_seal(&draft->trees[realm], draft->head.tops[realm]));
    TRY(head_encode(&draft->head, &draft->scratch));
    part_digest(SHELF_STATE, buffer_span(&draft->scratch), draft->root);
    return SYMPHONY_OK;
}

symphony_status draft_write(struct draft *draft, part_writer *write, void *context)
{
    struct part head = head_part(draft->root);

    write_rows(draft, write, context);
    for (enum realm realm = 0; realm < REALMS; realm++)
        TRY(tree_write(&draft->trees[realm], write, context));
    TRY(head_encode(&draft->head, &draft->scratch));
    write(context, &head, buffer_span(&draft->scratch));
    return SYMPHONY_OK;
}
