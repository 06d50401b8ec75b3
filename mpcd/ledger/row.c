#include "mpcd/ledger/row.h"

#include "proto/codec.h"

void put_ledger_row(struct buffer *buffer, const struct ledger_row *row)
{
    put_format(buffer);
    put_bytes(buffer, row->key, LEDGER_KEY_BYTES);
    put_u8(buffer, row->kind);
    put_bytes(buffer, row->generation, DIGEST_BYTES);
    put_blob(buffer, row->value);
}

bool ledger_row_decode(struct span bytes, struct ledger_row *row)
{
    struct reader reader = reader_of(bytes);

    get_format(&reader);
    get_bytes(&reader, row->key, LEDGER_KEY_BYTES);
    row->kind = get_u8(&reader);
    get_bytes(&reader, row->generation, DIGEST_BYTES);
    row->value = get_blob(&reader);
    return reader_done(&reader) && row->value.length <= LEDGER_MAX_VALUE_BYTES;
}

void ledger_row_digest(struct span encoded, uint8_t digest[DIGEST_BYTES])
{
    digest_of(digest, "symphony ledger row", encoded);
}
