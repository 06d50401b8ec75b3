#include "tests/ledger/memory_disk.h"

#include <stdlib.h>

#include "mpcd/ledger/part.h"
#include "tests/ledger/expect.h"

struct record {
    size_t key_length, value_length;
    uint8_t bytes[];
};

static struct span key_of(const struct record *record)
{
    return (struct span){record->bytes, record->key_length};
}

static struct span value_of(const struct record *record)
{
    return (struct span){record->bytes + record->key_length, record->value_length};
}

static struct record **records_of(const struct buffer *bucket)
{
    return (struct record **)bucket->bytes;
}

static size_t count_of(const struct buffer *bucket)
{
    return bucket->length / sizeof(struct record *);
}

static size_t bucket_of(struct span key)
{
    return key.length > 0 ? key.bytes[0] / (256 / DISK_BUCKETS) : 0;
}

static bool is_below(struct span a, struct span b)
{
    size_t common = min_size(a.length, b.length);
    int order = common > 0 ? memcmp(a.bytes, b.bytes, common) : 0;

    return order != 0 ? order < 0 : a.length < b.length;
}

static size_t first_not_below(const struct buffer *bucket, struct span key)
{
    size_t low = 0, high = count_of(bucket);

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (is_below(key_of(records_of(bucket)[middle]), key))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool memory_disk_get(struct memory_disk *disk, enum ledger_shelf shelf, struct span key,
                     struct span *value)
{
    const struct buffer *bucket = &disk->buckets[shelf][bucket_of(key)];
    size_t at = first_not_below(bucket, key);

    if (at == count_of(bucket) || !span_equal(key_of(records_of(bucket)[at]), key))
        return false;
    *value = value_of(records_of(bucket)[at]);
    return true;
}

static struct record *record_new(struct span key, struct span value)
{
    struct record *record = malloc(sizeof *record + key.length + value.length);

    EXPECT(record, "out of memory");
    *record = (struct record){key.length, value.length};
    memcpy(record->bytes, key.bytes, key.length);
    memcpy(record->bytes + key.length, value.bytes, value.length);
    return record;
}

void memory_disk_set(struct memory_disk *disk, enum ledger_shelf shelf, struct span key,
                     struct span value)
{
    struct buffer *bucket = &disk->buckets[shelf][bucket_of(key)];
    struct record *record = value.length > 0 ? record_new(key, value) : NULL;
    size_t at = first_not_below(bucket, key), size = sizeof(struct record *);

    if (at < count_of(bucket) && span_equal(key_of(records_of(bucket)[at]), key)) {
        free(records_of(bucket)[at]);
        bucket->length -= size;
        memmove(records_of(bucket) + at, records_of(bucket) + at + 1, bucket->length - at * size);
        disk->counts[shelf]--;
    }
    if (!record)
        return;
    EXPECT(put_space(bucket, size), "out of memory");
    memmove(records_of(bucket) + at + 1, records_of(bucket) + at, bucket->length - (at + 1) * size);
    records_of(bucket)[at] = record;
    disk->counts[shelf]++;
}

bool memory_disk_nth(struct memory_disk *disk, enum ledger_shelf shelf, size_t n, struct span *key,
                     struct span *value)
{
    for (size_t i = 0; i < DISK_BUCKETS; i++) {
        const struct buffer *bucket = &disk->buckets[shelf][i];

        if (n < count_of(bucket)) {
            *key = key_of(records_of(bucket)[n]);
            *value = value_of(records_of(bucket)[n]);
            return true;
        }
        n -= count_of(bucket);
    }
    return false;
}

static symphony_status get(void *context, enum ledger_shelf shelf, struct span key,
                           struct buffer *value)
{
    struct memory_disk *disk = context;
    struct span found;

    disk->reads++;
    return memory_disk_get(disk, shelf, key, &found) ? buffer_set(value, found) : SYMPHONY_E_NO_KEY;
}

static symphony_status seek(void *context, enum ledger_shelf shelf, struct span from,
                            struct buffer *key)
{
    struct memory_disk *disk = context;

    disk->reads++;
    for (size_t i = bucket_of(from); i < DISK_BUCKETS; i++) {
        const struct buffer *bucket = &disk->buckets[shelf][i];
        size_t at = first_not_below(bucket, from);

        if (at < count_of(bucket))
            return buffer_set(key, key_of(records_of(bucket)[at]));
    }
    return SYMPHONY_E_NO_KEY;
}

static void begin(void *context)
{
    struct memory_disk *disk = context;

    EXPECT(!disk->writing, "a transaction inside another");
    disk->writing = disk->pending.public = true;
}

static void put(void *context, enum ledger_shelf shelf, struct span key, struct span value)
{
    struct memory_disk *disk = context;

    EXPECT(disk->writing && key.length <= LEDGER_MAX_DISK_KEY_BYTES, "a write that is not allowed");
    put_u8(&disk->pending, (uint8_t)shelf);
    put_blob(&disk->pending, key);
    put_blob(&disk->pending, value);
}

static void remove_record(void *context, enum ledger_shelf shelf, struct span key)
{
    put(context, shelf, key, (struct span){0});
}

static symphony_status end(void *context, bool commit)
{
    struct memory_disk *disk = context;
    struct reader writes = reader_of(buffer_span(&disk->pending));

    EXPECT(disk->writing, "no transaction to end");

    bool undone = !commit;
    commit &= !disk->full && !disk->dead;
    if (commit && disk->commits_left > 0 && --disk->commits_left == 0) {
        disk->dead = true;
        commit = disk->last_commit_holds;
    }
    while (commit && writes.rest.length > 0) {
        enum ledger_shelf shelf = get_u8(&writes);
        struct span key = get_blob(&writes);

        memory_disk_set(disk, shelf, key, get_blob(&writes));
    }
    buffer_clear(&disk->pending);
    disk->writing = false;
    disk->commits += commit;
    return undone || (commit && !disk->dead) ? SYMPHONY_OK
                                             : fail(SYMPHONY_E_SYSTEM, "the disk is full");
}

struct ledger_disk memory_disk_interface(struct memory_disk *disk)
{
    return (struct ledger_disk){disk, get, seek, begin, put, remove_record, end};
}

void memory_disk_wipe(struct memory_disk *disk)
{
    for (size_t shelf = 0; shelf < LEDGER_SHELVES; shelf++) {
        for (size_t i = 0; i < DISK_BUCKETS; i++) {
            struct buffer *bucket = &disk->buckets[shelf][i];

            for (size_t at = 0; at < count_of(bucket); at++)
                free(records_of(bucket)[at]);
            free(bucket->bytes);
        }
    }
    buffer_free(&disk->pending);
    memset(disk, 0, sizeof *disk);
}

void memory_disk_copy(struct memory_disk *to, struct memory_disk *from)
{
    struct ledger_disk source = memory_disk_interface(from);
    struct buffer key = {0}, value = {0};

    memory_disk_wipe(to);
    for (enum ledger_shelf shelf = 0; shelf < SHELF_STAGED; shelf++) {
        for (buffer_clear(&key); shelf_next(&source, shelf, &key);) {
            EXPECT(get(from, shelf, buffer_span(&key), &value) == SYMPHONY_OK, "no such record");
            memory_disk_set(to, shelf, buffer_span(&key), buffer_span(&value));
        }
    }
    buffer_free(&key);
    buffer_free(&value);
}
