/* What the ledger's formats have in common, on top of proto/wire.h. */
#ifndef MPCD_LEDGER_CODEC_H
#define MPCD_LEDGER_CODEC_H

#include <string.h>

#include "proto/digest.h"

/* The first byte of every message, stored record, and thing that is signed or hashed. */
#define LEDGER_FORMAT 1

static inline void put_format(struct buffer *buffer)
{
    put_u8(buffer, LEDGER_FORMAT);
}

static inline void get_format(struct reader *reader)
{
    uint8_t format = get_u8(reader);

    reader->failed |= format != LEDGER_FORMAT;
}

/* A byte that must be below `bound`. */
static inline unsigned get_below(struct reader *reader, unsigned bound)
{
    unsigned value = get_u8(reader);

    reader->failed |= value >= bound;
    return reader->failed ? 0 : value;
}

static inline bool get_flag(struct reader *reader)
{
    return get_below(reader, 2);
}

/* A 16-bit count of at most `most`. */
static inline size_t get_count(struct reader *reader, size_t most)
{
    size_t count = get_u16(reader);

    reader->failed |= count > most;
    return reader->failed ? 0 : count;
}

/* What has been read since the reader was at `before`. */
static inline struct span read_since(const struct reader *reader, struct span before)
{
    return (struct span){before.bytes, before.length - reader->rest.length};
}

static inline struct span digest_span(const uint8_t digest[DIGEST_BYTES])
{
    return (struct span){digest, DIGEST_BYTES};
}

static inline bool id_equal(const uint8_t a[ID_BYTES], const uint8_t b[ID_BYTES])
{
    return memcmp(a, b, ID_BYTES) == 0;
}

/* Takes the digest of an encoding, and frees it. One that is cut short must never be signed. */
static inline symphony_status digest_encoding(uint8_t digest[DIGEST_BYTES], const char *label,
                                              struct buffer *encoding)
{
    bool failed = encoding->failed;

    digest_of(digest, label, buffer_span(encoding));
    buffer_free(encoding);
    return failed ? out_of_memory() : SYMPHONY_OK;
}

#endif
