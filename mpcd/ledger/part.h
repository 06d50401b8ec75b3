/*
 * A table is stored and sent in *parts*: its head, the nodes of its two trees, and their rows. Each
 * part has a place on a shelf, and its parent has its digest. The head's digest is the table's
 * root. No part is used before it has been checked against its digest (rule 18).
 */
#ifndef MPCD_LEDGER_PART_H
#define MPCD_LEDGER_PART_H

#include "mpcd/ledger/disk.h"
#include "mpcd/ledger/row.h"

#define FANOUT 16
#define KEY_DIGITS (2 * LEDGER_KEY_BYTES)

/* Entries write only the first. */
enum realm { REALM_ROWS, REALM_OWN, REALMS };

enum ledger_shelf rows_shelf(enum realm realm);
enum ledger_shelf nodes_shelf(enum realm realm);
bool shelf_has_nodes(enum ledger_shelf shelf);
enum realm shelf_realm(enum ledger_shelf shelf);

/* The first `depth` hex digits of a key, and then zeros. As bytes it is a node's key on the disk,
 * so that a node sorts just before those below it. */
struct place {
    uint8_t prefix[LEDGER_KEY_BYTES];
    uint8_t depth;
};

unsigned key_digit(const uint8_t key[LEDGER_KEY_BYTES], unsigned depth);
struct place place_below(const struct place *place, unsigned digit);
bool place_covers(const struct place *place, const uint8_t key[LEDGER_KEY_BYTES]);

struct part {
    enum ledger_shelf shelf; /* SHELF_STATE for the head */
    struct place place;      /* of a row, the prefix is its key */
    uint8_t digest[DIGEST_BYTES];
};

struct part part_of(enum ledger_shelf shelf, const uint8_t key[LEDGER_KEY_BYTES], unsigned depth,
                    const uint8_t digest[DIGEST_BYTES]);
struct part head_part(const uint8_t root[DIGEST_BYTES]);

/* Where it is on its shelf. The span points into the part. */
struct span part_key(const struct part *part);
void part_digest(enum ledger_shelf shelf, struct span bytes, uint8_t digest[DIGEST_BYTES]);
bool part_matches(const struct part *part, struct span bytes);

/* True if the disk has exactly this part: in its place, or among those that are staged. */
bool part_read(const struct ledger_disk *disk, const struct part *part, struct buffer *bytes);
bool part_read_staged(const struct ledger_disk *disk, const struct part *part,
                      struct buffer *bytes);

/* In a transaction. */
void part_stage(const struct ledger_disk *disk, const struct part *part, struct span bytes);

void put_part(struct buffer *buffer, const struct part *part);
void get_part(struct reader *reader, struct part *part);

/* The first key on a shelf that is above `key`, which it replaces. An empty one finds the first. */
bool shelf_next(const struct ledger_disk *disk, enum ledger_shelf shelf, struct buffer *key);

#endif
