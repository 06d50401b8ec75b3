#include "mpcd/ledger/head.h"

#include "proto/codec.h"

symphony_status head_encode(const struct head *head, struct buffer *bytes)
{
    buffer_clear(bytes);
    put_format(bytes);
    put_bytes(bytes, head->tops, sizeof head->tops);
    put_u64(bytes, head->rows);
    put_u64(bytes, head->time);
    put_u64(bytes, head->time_term);
    put_u64(bytes, head->first_bundle);
    put_u64(bytes, head->next_bundle);
    put_u64(bytes, head->forgotten);
    put_u8(bytes, head->overdue);
    put_u16(bytes, (uint16_t)head->generation_count);
    for (size_t i = 0; i < head->generation_count; i++) {
        put_bytes(bytes, head->generations[i].name, DIGEST_BYTES);
        put_u64(bytes, head->generations[i].rows);
        put_u64(bytes, head->generations[i].term);
        put_u64(bytes, head->generations[i].superseded);
        put_u64(bytes, head->generations[i].exposed);
    }
    return bytes->failed ? out_of_memory() : SYMPHONY_OK;
}

bool head_decode(struct span bytes, struct head *head)
{
    struct reader reader = reader_of(bytes);

    get_format(&reader);
    get_bytes(&reader, head->tops, sizeof head->tops);
    head->rows = get_u64(&reader);
    head->time = get_u64(&reader);
    head->time_term = get_u64(&reader);
    head->first_bundle = get_u64(&reader);
    head->next_bundle = get_u64(&reader);
    head->forgotten = get_u64(&reader);
    head->overdue = get_flag(&reader);
    head->generation_count = get_count(&reader, LEDGER_MAX_GENERATIONS);
    for (size_t i = 0; i < head->generation_count; i++) {
        get_bytes(&reader, head->generations[i].name, DIGEST_BYTES);
        head->generations[i].rows = get_u64(&reader);
        head->generations[i].term = get_u64(&reader);
        head->generations[i].superseded = get_u64(&reader);
        head->generations[i].exposed = get_u64(&reader);
    }
    return reader_done(&reader);
}

size_t head_find(const struct head *head, const uint8_t name[DIGEST_BYTES])
{
    size_t i = 0;

    while (i < head->generation_count && !digest_equal(head->generations[i].name, name))
        i++;
    return i;
}

const uint8_t *head_newest(const struct head *head)
{
    static const uint8_t none[DIGEST_BYTES];

    return head->generation_count > 0 ? head->generations[head->generation_count - 1].name : none;
}

bool head_uses(const struct head *head, size_t generation)
{
    return generation < head->generation_count &&
           (generation == head->generation_count - 1 || head->generations[generation].rows > 0);
}
