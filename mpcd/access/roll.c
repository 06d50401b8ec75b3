#include "mpcd/access/roll.h"

#include <stdlib.h>
#include <string.h>

static size_t count_of(const struct roll *roll)
{
    return roll->entries.length / sizeof(struct roll_entry);
}

/* An entry begins with its key, so this takes either. */
static int by_key(const void *a, const void *b)
{
    return memcmp(a, b, PUBLIC_KEY_BYTES);
}

const struct roll_entry *roll_next(const struct roll *roll, const struct roll_entry *entry)
{
    const struct roll_entry *first = (const struct roll_entry *)roll->entries.bytes;
    size_t next = entry ? (size_t)(entry - first) + 1 : 0;

    return next < count_of(roll) ? first + next : NULL;
}

void roll_add(struct roll *roll, const struct roll_entry *entry)
{
    put_bytes(&roll->entries, entry, sizeof *entry);
}

symphony_status roll_sort(struct roll *roll)
{
    if (count_of(roll) > 0)
        qsort(roll->entries.bytes, count_of(roll), sizeof(struct roll_entry), by_key);
    return roll->entries.failed ? out_of_memory() : SYMPHONY_OK;
}

const struct roll_entry *roll_find(const struct roll *roll,
                                   const uint8_t public_key[PUBLIC_KEY_BYTES])
{
    if (count_of(roll) == 0)
        return NULL;
    return bsearch(public_key, roll->entries.bytes, count_of(roll), sizeof(struct roll_entry),
                   by_key);
}

void put_roll(struct buffer *out, const struct roll *roll)
{
    put_blob(out, buffer_span(&roll->entries));
}

void get_roll(struct reader *reader, struct roll *roll)
{
    struct span entries = get_blob(reader);
    const struct roll_entry *before = NULL;

    reader->failed |= entries.length % sizeof(struct roll_entry) != 0 ||
                      buffer_set(&roll->entries, entries) != SYMPHONY_OK;
    for (const struct roll_entry *entry = NULL; (entry = roll_next(roll, entry));) {
        reader->failed |= before && by_key(before, entry) >= 0;
        before = entry;
    }
}

void roll_free(struct roll *roll)
{
    buffer_free(&roll->entries);
}
