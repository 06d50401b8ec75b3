#include "mpcd/ledger/block.h"

#include "proto/codec.h"

static bool is_vetted(const struct vetted_entries *vetted, const struct signed_entry *entry)
{
    for (size_t i = 0; i < min_size(vetted->count, COUNT_OF(vetted->ring)); i++)
        if (digest_equal(vetted->ring[i].digest, entry->digest) &&
            memcmp(&vetted->ring[i].signatures, &entry->signatures, sizeof entry->signatures) == 0)
            return true;
    return false;
}

bool entry_is_signed(const struct signed_entry *entry, const struct members *members,
                     struct vetted_entries *vetted)
{
    unsigned party = 0;

    if (is_vetted(vetted, entry))
        return true;
    FOR_EACH_HOST (host, entry->fields.trio)
        if (!member_signed(members, host, entry->digest, entry->signatures.of[party++]))
            return false;

    size_t next = vetted->count++ % COUNT_OF(vetted->ring);
    memcpy(vetted->ring[next].digest, entry->digest, DIGEST_BYTES);
    vetted->ring[next].signatures = entry->signatures;
    return true;
}

void block_add(struct block_builder *block, const struct signed_entry *entry)
{
    size_t length = sizeof(uint32_t) + entry->body.length + sizeof entry->signatures;

    if (block->count == MAX_BLOCK_ENTRIES || block->bytes.length + length > MAX_BLOCK_BYTES)
        return;
    for (size_t i = 0; i < block->count; i++)
        if (digest_equal(block->digests[i], entry->digest))
            return;
    if (block->count == 0)
        put_format(&block->bytes);
    memcpy(block->digests[block->count++], entry->digest, DIGEST_BYTES);
    put_blob(&block->bytes, entry->body);
    put_bytes(&block->bytes, &entry->signatures, sizeof entry->signatures);
}

struct reader block_open(struct span block)
{
    struct reader reader = reader_of(block);

    get_format(&reader);

    struct reader ahead = reader;
    for (size_t i = 0; i < MAX_BLOCK_ENTRIES && ahead.rest.length > 0; i++) {
        get_blob(&ahead);
        get_span(&ahead, sizeof(struct entry_signatures));
    }
    reader.failed = !reader_done(&ahead);
    return reader;
}

bool block_next(struct reader *block, struct signed_entry *entry)
{
    while (!block->failed && block->rest.length > 0) {
        struct span body = get_blob(block);

        get_bytes(block, &entry->signatures, sizeof entry->signatures);
        if (entry_decode(body, entry))
            return true;
    }
    return false;
}

void block_digest(struct span block, uint8_t digest[DIGEST_BYTES])
{
    digest_of(digest, "symphony ledger block", block);
}
