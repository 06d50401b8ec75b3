/*
 * A record is a nonce N, elements modulo 2^256 - 617, and a tag: see docs/formats.md.
 *
 * In a request, a piece is one record, and its `length` counts the elements. Its `iv` is all that
 * is public: the SHA-256 of the AAD and, to decrypt, the record.
 */
#ifndef PROTO_RECORD_H
#define PROTO_RECORD_H

#include "proto/field.h"
#include "proto/wire.h"

#define RECORD_FIELD (&FIELDS[FIELD_P256])
#define RECORD_NONCE_BYTES 16
#define RECORD_ELEMENT_BYTES 32 /* and those of the tag */
#define RECORD_PAYLOAD_BYTES (RECORD_ELEMENT_BYTES - 1)
#define RECORD_MAX_ELEMENTS (1 + SYMPHONY_MAX_PLAIN_BYTES / RECORD_PAYLOAD_BYTES)

/* The PRF's input for a pad packs into one element, and that for a tag into two. */
#define RECORD_TAG_LINKS 2

static inline size_t record_bytes(size_t elements)
{
    return RECORD_NONCE_BYTES + (elements + 1) * RECORD_ELEMENT_BYTES;
}

/* Whether these bytes have the shape of a record of so many elements. */
static inline bool is_record(struct span record, size_t elements)
{
    return elements >= 1 && elements <= RECORD_MAX_ELEMENTS &&
           record.length == record_bytes(elements) &&
           field_all_reduced(RECORD_FIELD, record.bytes + RECORD_NONCE_BYTES, elements + 1);
}

#endif
