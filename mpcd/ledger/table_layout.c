#include "mpcd/ledger/table_layout.h"

#include "mpcd/ledger/box.h"
#include "mpcd/ledger/own_rows.h"
#include "proto/codec.h"

static symphony_status walk_tree(const struct walk *walk, const struct part *part)
{
    struct node node;

    TRY(walk->pass(walk->context, part, walk->bytes));
    if (!shelf_has_nodes(part->shelf))
        return SYMPHONY_OK;
    if (part->place.depth >= KEY_DIGITS || !node_decode(buffer_span(walk->bytes), &node))
        return fail(SYMPHONY_E_VERDICT, "a node of the table's tree is malformed");
    for (unsigned digit = 0; digit < FANOUT; digit++) {
        const struct slot *slot = &node.slots[digit];
        struct part below = slot_part(shelf_realm(part->shelf), &part->place, digit, slot);

        if (slot->kind != SLOT_EMPTY)
            TRY(walk_tree(walk, &below));
    }
    return SYMPHONY_OK;
}

symphony_status walk_table(const struct walk *walk, struct table_summary *summary)
{
    struct part head = head_part(summary->table.at.root);

    TRY(walk->pass(walk->context, &head, walk->bytes));
    if (!head_decode(buffer_span(walk->bytes), &summary->head))
        return fail(SYMPHONY_E_VERDICT, "the table's head is malformed");
    for (enum realm realm = 0; realm < REALMS; realm++) {
        struct part top = part_of(nodes_shelf(realm), NULL, 0, summary->head.tops[realm]);

        if (!digest_is_zero(top.digest))
            TRY(walk_tree(walk, &top));
    }
    return SYMPHONY_OK;
}

symphony_status find_boxes(const struct ledger_disk *disk, struct table_summary *summary)
{
    symphony_status status = SYMPHONY_OK;
    struct draft table;
    struct note box;

    draft_init(&table, disk, &summary->head);
    FOR_EACH_HOST (host, summary->table.start.charter.members.hosts) {
        status = status == SYMPHONY_OK ? note_get(&table, host, NOTE_BOX, &box) : status;
        if (status == SYMPHONY_OK && box_covers(box.text, &summary->head))
            summary->boxed |= host_bit(host);
    }
    draft_free(&table);
    return status;
}
