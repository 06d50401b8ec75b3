/*
 * The Merkle tree over one realm's rows: a trie on the hex digits of their keys. Below the top
 * node, a prefix that one row has is that row's slot, and one that more have is a node. So the
 * shape depends on the keys alone, and a million rows are five or six nodes deep.
 *
 * A `tree` reads nodes from the disk as it needs them, and keeps its changes in memory.
 * SYMPHONY_E_MISMATCH means that a node is damaged. After any failure it can only be freed.
 */
#ifndef MPCD_LEDGER_TREE_H
#define MPCD_LEDGER_TREE_H

#include "mpcd/ledger/part.h"

enum slot_kind { SLOT_EMPTY, SLOT_ROW, SLOT_NODE, SLOT_KINDS };

struct slot {
    enum slot_kind kind;
    uint8_t key[LEDGER_KEY_BYTES]; /* of a row */
    uint8_t digest[DIGEST_BYTES];  /* zero if empty */

    /* In memory only. */
    struct node *node; /* if it has been read */
    size_t note;       /* for whoever sets a row */
};

struct node {
    struct slot slots[FANOUT];
    bool changed;
};

bool node_decode(struct span bytes, struct node *node);

/* The part that a slot of the node at `place` stands for. */
struct part slot_part(enum realm realm, const struct place *place, unsigned digit,
                      const struct slot *slot);

struct tree {
    const struct ledger_disk *disk;
    enum realm realm;
    struct slot top;
    struct buffer removed; /* the places of nodes that are gone */
    struct buffer scratch;
    struct place damaged;
};

/* The top's digest is zero if there is no row. */
void tree_init(struct tree *tree, const struct ledger_disk *disk, enum realm realm,
               const uint8_t top[DIGEST_BYTES]);
void tree_free(struct tree *tree);

/* The slot of the row with this key, or of the first whose key is not below it. Else it is empty.
 */
symphony_status tree_find(struct tree *tree, const uint8_t key[LEDGER_KEY_BYTES],
                          struct slot *found);
symphony_status tree_seek(struct tree *tree, const uint8_t from[LEDGER_KEY_BYTES],
                          struct slot *found);

/* Sets the row with the slot's key, or removes it if the slot is empty. */
symphony_status tree_set(struct tree *tree, const struct slot *row);

/* Brings the digests up to date, and gives the top's. */
symphony_status tree_seal(struct tree *tree, uint8_t top[DIGEST_BYTES]);

/* Gives what a sealed tree differs in from the disk. No bytes mean that the part is to go. */
typedef void part_writer(void *context, const struct part *part, struct span bytes);
symphony_status tree_write(struct tree *tree, part_writer *write, void *context);

#endif
