#include "mpcd/ledger/tree.h"

#include <stdlib.h>

#include "proto/codec.h"

static const struct place top_place;

static symphony_status node_encode(const struct node *node, struct buffer *bytes)
{
    buffer_clear(bytes);
    put_format(bytes);
    for (const struct slot *slot = node->slots; slot < node->slots + FANOUT; slot++) {
        put_u8(bytes, (uint8_t)slot->kind);
        if (slot->kind == SLOT_ROW)
            put_bytes(bytes, slot->key, LEDGER_KEY_BYTES);
        if (slot->kind != SLOT_EMPTY)
            put_bytes(bytes, slot->digest, DIGEST_BYTES);
    }
    return bytes->failed ? out_of_memory() : SYMPHONY_OK;
}

bool node_decode(struct span bytes, struct node *node)
{
    struct reader reader = reader_of(bytes);

    *node = (struct node){0};
    get_format(&reader);
    for (struct slot *slot = node->slots; slot < node->slots + FANOUT; slot++) {
        slot->kind = get_below(&reader, SLOT_KINDS);
        if (slot->kind == SLOT_ROW)
            get_bytes(&reader, slot->key, LEDGER_KEY_BYTES);
        if (slot->kind != SLOT_EMPTY)
            get_bytes(&reader, slot->digest, DIGEST_BYTES);
    }
    return reader_done(&reader);
}

static struct part node_part(enum realm realm, const struct place *place, const uint8_t *digest)
{
    return part_of(nodes_shelf(realm), place->prefix, place->depth, digest);
}

struct part slot_part(enum realm realm, const struct place *place, unsigned digit,
                      const struct slot *slot)
{
    struct place below = place_below(place, digit);

    if (slot->kind == SLOT_ROW)
        return part_of(rows_shelf(realm), slot->key, 0, slot->digest);
    return node_part(realm, &below, slot->digest);
}

void tree_init(struct tree *tree, const struct ledger_disk *disk, enum realm realm,
               const uint8_t top[DIGEST_BYTES])
{
    *tree = (struct tree){disk, realm, .removed.public = true, .scratch.public = true};
    tree->top.kind = digest_is_zero(top) ? SLOT_EMPTY : SLOT_NODE;
    memcpy(tree->top.digest, top, DIGEST_BYTES);
}

static void free_below(struct slot *slot)
{
    for (unsigned digit = 0; slot->node && digit < FANOUT; digit++)
        free_below(&slot->node->slots[digit]);
    free(slot->node);
    slot->node = NULL;
}

void tree_free(struct tree *tree)
{
    free_below(&tree->top);
    buffer_free(&tree->removed);
    buffer_free(&tree->scratch);
}

static symphony_status load(struct tree *tree, struct slot *slot, const struct place *place)
{
    if (slot->node)
        return SYMPHONY_OK;
    if (!(slot->node = calloc(1, sizeof *slot->node)))
        return out_of_memory();

    struct part part = node_part(tree->realm, place, slot->digest);
    if (part_read(tree->disk, &part, &tree->scratch) &&
        node_decode(buffer_span(&tree->scratch), slot->node))
        return SYMPHONY_OK;
    tree->damaged = *place;
    return fail(SYMPHONY_E_MISMATCH, "a node of the table's tree is damaged");
}

symphony_status tree_find(struct tree *tree, const uint8_t key[LEDGER_KEY_BYTES],
                          struct slot *found)
{
    struct slot *slot = &tree->top;

    for (struct place place = top_place; slot->kind == SLOT_NODE;) {
        unsigned digit = key_digit(key, place.depth);

        TRY(load(tree, slot, &place));
        slot = &slot->node->slots[digit];
        place = place_below(&place, digit);
    }
    *found = slot->kind == SLOT_ROW && digest_equal(slot->key, key) ? *slot : (struct slot){0};
    return SYMPHONY_OK;
}

static symphony_status seek_below(struct tree *tree, struct slot *slot, const struct place *place,
                                  const uint8_t from[LEDGER_KEY_BYTES], struct slot *found)
{
    if (slot->kind == SLOT_ROW && memcmp(slot->key, from, LEDGER_KEY_BYTES) >= 0)
        *found = *slot;
    if (slot->kind != SLOT_NODE)
        return SYMPHONY_OK;
    TRY(load(tree, slot, place));
    for (unsigned digit = place_covers(place, from) ? key_digit(from, place->depth) : 0;
         digit < FANOUT && found->kind == SLOT_EMPTY; digit++) {
        struct place below = place_below(place, digit);

        TRY(seek_below(tree, &slot->node->slots[digit], &below, from, found));
    }
    return SYMPHONY_OK;
}

symphony_status tree_seek(struct tree *tree, const uint8_t from[LEDGER_KEY_BYTES],
                          struct slot *found)
{
    *found = (struct slot){0};
    return seek_below(tree, &tree->top, &top_place, from, found);
}

/* Makes a slot a node, with the row that it had one level down. */
static symphony_status split(struct slot *slot, const struct place *place)
{
    struct node *node = calloc(1, sizeof *node);

    if (!node)
        return out_of_memory();
    if (slot->kind == SLOT_ROW)
        node->slots[key_digit(slot->key, place->depth)] = *slot;
    *slot = (struct slot){.kind = SLOT_NODE, .node = node};
    return SYMPHONY_OK;
}

/* The reverse, if the node has too few rows left to be one. */
static symphony_status join(struct tree *tree, struct slot *slot, const struct place *place)
{
    struct slot left = {0};

    for (const struct slot *below = slot->node->slots; below < slot->node->slots + FANOUT;
         below++) {
        if (below->kind == SLOT_EMPTY)
            continue;
        if (below->kind == SLOT_NODE || left.kind == SLOT_ROW || place->depth == 0)
            return SYMPHONY_OK;
        left = *below;
    }
    free(slot->node);
    *slot = left;
    put_bytes(&tree->removed, place, sizeof *place);
    return tree->removed.failed ? out_of_memory() : SYMPHONY_OK;
}

static symphony_status set_below(struct tree *tree, struct slot *slot, const struct place *place,
                                 const struct slot *row)
{
    if (slot->kind != SLOT_NODE) {
        bool is_free = slot->kind == SLOT_EMPTY || digest_equal(slot->key, row->key);

        if (is_free && place->depth > 0) {
            *slot = row->kind == SLOT_ROW ? *row : (struct slot){0};
            return SYMPHONY_OK;
        }
        if (row->kind == SLOT_EMPTY)
            return SYMPHONY_OK;
        TRY(split(slot, place));
    }

    unsigned digit = key_digit(row->key, place->depth);
    struct place below = place_below(place, digit);
    TRY(load(tree, slot, place));
    slot->node->changed = true;
    TRY(set_below(tree, &slot->node->slots[digit], &below, row));
    return join(tree, slot, place);
}

symphony_status tree_set(struct tree *tree, const struct slot *row)
{
    return set_below(tree, &tree->top, &top_place, row);
}

static symphony_status seal_below(struct tree *tree, struct slot *slot)
{
    if (!slot->node || !slot->node->changed)
        return SYMPHONY_OK;
    for (unsigned digit = 0; digit < FANOUT; digit++)
        TRY(seal_below(tree, &slot->node->slots[digit]));
    TRY(node_encode(slot->node, &tree->scratch));
    part_digest(nodes_shelf(tree->realm), buffer_span(&tree->scratch), slot->digest);
    return SYMPHONY_OK;
}

symphony_status tree_seal(struct tree *tree, uint8_t top[DIGEST_BYTES])
{
    TRY(seal_below(tree, &tree->top));
    memcpy(top, tree->top.digest, DIGEST_BYTES);
    return SYMPHONY_OK;
}

static symphony_status write_below(struct tree *tree, const struct slot *slot,
                                   const struct place *place, part_writer *write, void *context)
{
    if (!slot->node || !slot->node->changed)
        return SYMPHONY_OK;

    struct part part = node_part(tree->realm, place, slot->digest);
    TRY(node_encode(slot->node, &tree->scratch));
    write(context, &part, buffer_span(&tree->scratch));
    for (unsigned digit = 0; digit < FANOUT; digit++) {
        struct place below = place_below(place, digit);

        TRY(write_below(tree, &slot->node->slots[digit], &below, write, context));
    }
    return SYMPHONY_OK;
}

symphony_status tree_write(struct tree *tree, part_writer *write, void *context)
{
    /* These come first, since a node may have come back in the same place. */
    for (struct reader removed = reader_of(buffer_span(&tree->removed)); removed.rest.length > 0;) {
        struct part part = {.shelf = nodes_shelf(tree->realm)};

        get_bytes(&removed, &part.place, sizeof part.place);
        write(context, &part, (struct span){0});
    }
    return write_below(tree, &tree->top, &top_place, write, context);
}
