#include "mpcd/ledger/part.h"

#include "proto/codec.h"

_Static_assert(sizeof(struct place) == LEDGER_MAX_DISK_KEY_BYTES, "a place is a key as it stands");

enum ledger_shelf rows_shelf(enum realm realm)
{
    return realm == REALM_ROWS ? SHELF_ROWS : SHELF_OWN_ROWS;
}

enum ledger_shelf nodes_shelf(enum realm realm)
{
    return realm == REALM_ROWS ? SHELF_ROW_NODES : SHELF_OWN_NODES;
}

bool shelf_has_nodes(enum ledger_shelf shelf)
{
    return shelf == SHELF_ROW_NODES || shelf == SHELF_OWN_NODES;
}

enum realm shelf_realm(enum ledger_shelf shelf)
{
    return shelf == SHELF_ROWS || shelf == SHELF_ROW_NODES ? REALM_ROWS : REALM_OWN;
}

unsigned key_digit(const uint8_t key[LEDGER_KEY_BYTES], unsigned depth)
{
    return depth % 2 ? key[depth / 2] % FANOUT : key[depth / 2] / FANOUT;
}

struct place place_below(const struct place *place, unsigned digit)
{
    struct place below = *place;

    below.prefix[place->depth / 2] |= (uint8_t)(place->depth % 2 ? digit : digit * FANOUT);
    below.depth++;
    return below;
}

bool place_covers(const struct place *place, const uint8_t key[LEDGER_KEY_BYTES])
{
    for (unsigned depth = 0; depth < place->depth; depth++)
        if (key_digit(place->prefix, depth) != key_digit(key, depth))
            return false;
    return true;
}

struct part part_of(enum ledger_shelf shelf, const uint8_t key[LEDGER_KEY_BYTES], unsigned depth,
                    const uint8_t digest[DIGEST_BYTES])
{
    struct part part = {.shelf = shelf, .place.depth = (uint8_t)depth};

    if (key)
        memcpy(part.place.prefix, key, LEDGER_KEY_BYTES);
    if (digest)
        memcpy(part.digest, digest, DIGEST_BYTES);
    return part;
}

struct part head_part(const uint8_t root[DIGEST_BYTES])
{
    return part_of(SHELF_STATE, NULL, 0, root);
}

struct span part_key(const struct part *part)
{
    if (part->shelf == SHELF_STATE)
        return span_of_text("head");
    return (struct span){(const uint8_t *)&part->place,
                         shelf_has_nodes(part->shelf) ? sizeof part->place : LEDGER_KEY_BYTES};
}

void part_digest(enum ledger_shelf shelf, struct span bytes, uint8_t digest[DIGEST_BYTES])
{
    if (shelf == SHELF_STATE)
        digest_of(digest, "symphony ledger head", bytes);
    else if (shelf_has_nodes(shelf))
        digest_of(digest, "symphony ledger node", bytes);
    else
        ledger_row_digest(bytes, digest);
}

bool part_matches(const struct part *part, struct span bytes)
{
    uint8_t digest[DIGEST_BYTES];

    part_digest(part->shelf, bytes, digest);
    return digest_equal(digest, part->digest);
}

bool part_read(const struct ledger_disk *disk, const struct part *part, struct buffer *bytes)
{
    return disk->get(disk->context, part->shelf, part_key(part), bytes) == SYMPHONY_OK &&
           part_matches(part, buffer_span(bytes));
}

/* Keys in the order of a walk keep the disk's accesses close together. The start of the digest only
 * tells versions apart: what is read is checked against all of it. */
struct staged_key {
    uint8_t realm, prefix[8], digest[24];
};

static struct span staged_key(const struct part *part, struct staged_key *key)
{
    key->realm = (uint8_t)shelf_realm(part->shelf);
    memcpy(key->prefix, part->place.prefix, sizeof key->prefix);
    memcpy(key->digest, part->digest, sizeof key->digest);
    return (struct span){(const uint8_t *)key, sizeof *key};
}

bool part_read_staged(const struct ledger_disk *disk, const struct part *part, struct buffer *bytes)
{
    struct staged_key key;

    return disk->get(disk->context, SHELF_STAGED, staged_key(part, &key), bytes) == SYMPHONY_OK &&
           part_matches(part, buffer_span(bytes));
}

void part_stage(const struct ledger_disk *disk, const struct part *part, struct span bytes)
{
    struct staged_key key;

    disk->put(disk->context, SHELF_STAGED, staged_key(part, &key), bytes);
}

void put_part(struct buffer *buffer, const struct part *part)
{
    put_u8(buffer, (uint8_t)part->shelf);
    put_bytes(buffer, part->place.prefix, LEDGER_KEY_BYTES);
    put_u8(buffer, part->place.depth);
    put_bytes(buffer, part->digest, DIGEST_BYTES);
}

void get_part(struct reader *reader, struct part *part)
{
    /* A peer can name no shelf with a secret on it, and of SHELF_STATE only the head. */
    part->shelf = get_below(reader, SHELF_STATE + 1);
    get_bytes(reader, part->place.prefix, LEDGER_KEY_BYTES);
    part->place.depth = (uint8_t)get_below(reader, KEY_DIGITS);
    get_bytes(reader, part->digest, DIGEST_BYTES);
}

bool shelf_next(const struct ledger_disk *disk, enum ledger_shelf shelf, struct buffer *key)
{
    uint8_t above[LEDGER_MAX_DISK_KEY_BYTES + 1] = {0};
    size_t length = min_size(key->length, LEDGER_MAX_DISK_KEY_BYTES);

    if (length > 0)
        memcpy(above, key->bytes, length);
    return disk->seek(disk->context, shelf, (struct span){above, length + 1}, key) == SYMPHONY_OK &&
           key->length <= LEDGER_MAX_DISK_KEY_BYTES;
}
