#include "mpcd/ledger/install.h"

#include "mpcd/ledger/state.h"
#include "mpcd/ledger/table.h"

enum presence install_locate(const struct ledger *ledger, const struct part *part,
                             struct buffer *bytes)
{
    if (!part_read(&ledger->disk, part, bytes))
        return part_read_staged(&ledger->disk, part, bytes) ? PART_STAGED : PART_MISSING;
    if (part->shelf == SHELF_STATE ||
        (shelf_has_nodes(part->shelf) && damage_is_below(&ledger->damage, &part->place)))
        return PART_IN_PLACE;
    return PART_DONE;
}

/* Removes from one shelf what the new table does not have. The walk goes up through the keys, so
 * the next key on the shelf need only be sought when the walk has passed the last one found. */
struct sweep {
    enum ledger_shelf shelf;
    bool begun, ended;
    struct buffer next;
};

struct installer {
    struct ledger *ledger;
    enum realm realm;
    struct sweep rows, nodes;
    struct buffer bytes;
};

/* Removes all at or below a place, but for the row with the key `spared`. */
static void sweep_place(struct ledger *ledger, struct sweep *sweep, const struct place *place,
                        const uint8_t *spared)
{
    const struct ledger_disk *disk = &ledger->disk;
    struct part part = {sweep->shelf, *place};
    struct span from = part_key(&part);
    struct buffer *next = &sweep->next;

    if (sweep->ended)
        return;
    if (!sweep->begun || next->length != from.length ||
        memcmp(next->bytes, from.bytes, from.length) < 0)
        sweep->ended = disk->seek(disk->context, sweep->shelf, from, next) != SYMPHONY_OK;
    sweep->begun = true;
    while (!sweep->ended && next->length == from.length && place_covers(place, next->bytes)) {
        memcpy(&part.place, next->bytes, next->length);
        if (!spared || !digest_equal(spared, part.place.prefix))
            table_write_part(ledger, &part, (struct span){0});
        sweep->ended = !shelf_next(disk, sweep->shelf, next);
    }
}

static void sweep_both(struct installer *installer, const struct place *place,
                       const uint8_t *spared)
{
    sweep_place(installer->ledger, &installer->rows, place, spared);
    sweep_place(installer->ledger, &installer->nodes, place, NULL);
}

/* Writes one part if need be, and says whether those below it need looking at. */
static symphony_status put_in_place(struct installer *installer, const struct part *part,
                                    bool *descend)
{
    enum presence presence = install_locate(installer->ledger, part, &installer->bytes);

    *descend = presence != PART_DONE;
    if (presence == PART_MISSING)
        return fail(SYMPHONY_E_MISMATCH, "a part of the table is missing");
    if (presence == PART_STAGED)
        table_write_part(installer->ledger, part, buffer_span(&installer->bytes));
    return SYMPHONY_OK;
}

static symphony_status install_node(struct installer *installer, const struct part *part)
{
    struct node node;
    bool descend;

    TRY(put_in_place(installer, part, &descend));
    if (!descend)
        return SYMPHONY_OK;
    if (part->place.depth >= KEY_DIGITS || !node_decode(buffer_span(&installer->bytes), &node))
        return fail(SYMPHONY_E_MISMATCH, "a node of the table's tree is malformed");
    for (unsigned digit = 0; digit < FANOUT; digit++) {
        const struct slot *slot = &node.slots[digit];
        struct part below = slot_part(installer->realm, &part->place, digit, slot);
        struct place place = place_below(&part->place, digit);

        if (slot->kind == SLOT_NODE) {
            TRY(install_node(installer, &below));
            continue;
        }
        sweep_both(installer, &place, slot->kind == SLOT_ROW ? slot->key : NULL);
        if (slot->kind == SLOT_ROW)
            TRY(put_in_place(installer, &below, &descend));
    }
    return SYMPHONY_OK;
}

static symphony_status install_realm(struct ledger *ledger, enum realm realm,
                                     const struct head *head)
{
    struct installer installer = {
        ledger, realm, {rows_shelf(realm)}, {nodes_shelf(realm)}, {.public = true}};
    struct part top = part_of(nodes_shelf(realm), NULL, 0, head->tops[realm]);
    symphony_status status = SYMPHONY_OK;

    if (digest_is_zero(top.digest))
        sweep_both(&installer, &top.place, NULL);
    else
        status = install_node(&installer, &top);
    buffer_free(&installer.rows.next);
    buffer_free(&installer.nodes.next);
    buffer_free(&installer.bytes);
    return status;
}

static symphony_status install_head(struct ledger *ledger, const uint8_t root[DIGEST_BYTES],
                                    struct head *head)
{
    struct installer installer = {ledger, .bytes.public = true};
    struct part part = head_part(root);
    bool descend;
    symphony_status status = put_in_place(&installer, &part, &descend);

    if (status == SYMPHONY_OK && !head_decode(buffer_span(&installer.bytes), head))
        status = fail(SYMPHONY_E_MISMATCH, "the table's head is malformed");
    buffer_free(&installer.bytes);
    return status;
}

void install_clear_staged(struct ledger *ledger)
{
    struct buffer key = {.public = true};

    while (shelf_next(&ledger->disk, SHELF_STAGED, &key))
        ledger->disk.remove(ledger->disk.context, SHELF_STAGED, buffer_span(&key));
    buffer_free(&key);
}

symphony_status install(struct ledger *ledger, const struct signed_table *table)
{
    struct head head;

    writing_begin(ledger);

    symphony_status status = install_head(ledger, table->at.root, &head);
    for (enum realm realm = 0; realm < REALMS && status == SYMPHONY_OK; realm++)
        status = install_realm(ledger, realm, &head);
    if (status == SYMPHONY_OK)
        install_clear_staged(ledger);
    TRY(table_commit(ledger, status, table, &head));
    damage_clear(ledger);

    /* What was damaged may be a generation's row, and more damage may come to light there. */
    seeds_follow_table(ledger);
    return SYMPHONY_OK;
}
