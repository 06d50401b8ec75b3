/*
 * The one writer and the one reader of wire and store bytes. Integers are big-endian.
 *
 * Both latch their first failure and do nothing afterwards, so a caller encodes or decodes a whole
 * message and tests once. A failed reader yields zeros and empty spans.
 */
#ifndef PROTO_WIRE_H
#define PROTO_WIRE_H

#include "proto/base.h"

/* Bytes that somebody else owns. */
struct span {
    const uint8_t *bytes;
    size_t length;
};

static inline struct span id_span(const uint8_t id[ID_BYTES])
{
    return (struct span){id, ID_BYTES};
}

struct span span_of_text(const char *text);
bool span_equal(struct span a, struct span b);

/* A growing buffer, empty when zeroed. It wipes every byte that it lets go of. */
struct buffer {
    uint8_t *bytes;
    size_t length, capacity;
    bool failed;
    bool public; /* set by the owner: there is nothing to wipe */
};

struct span buffer_span(const struct buffer *buffer);
void buffer_clear(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

/* Replaces the contents by a copy of `bytes`. */
symphony_status buffer_set(struct buffer *buffer, struct span bytes);

/* Removes the first `length` bytes. */
void buffer_drop(struct buffer *buffer, size_t length);

/* Makes room for `length` more bytes and returns it, or NULL. The buffer's length is unchanged. */
uint8_t *buffer_reserve(struct buffer *buffer, size_t length);

/* Appends `length` bytes for the caller to fill, or returns NULL. */
uint8_t *put_space(struct buffer *buffer, size_t length);
void put_bytes(struct buffer *buffer, const void *bytes, size_t length);
void put_u8(struct buffer *buffer, uint8_t value);
void put_u16(struct buffer *buffer, uint16_t value);
void put_u32(struct buffer *buffer, uint32_t value);
void put_u64(struct buffer *buffer, uint64_t value);

/* A blob is a 32-bit length and that many bytes. Text is a blob with no control characters. */
void put_blob(struct buffer *buffer, struct span blob);
void put_text(struct buffer *buffer, const char *text);

/* For a program's main(). Has malloc() keep the memory of large messages, which it would otherwise
 * take from the kernel anew for each. */
void keep_large_buffers(void);

struct reader {
    struct span rest;
    bool failed;
};

struct reader reader_of(struct span span);

/* True if everything was read, and nothing more. */
bool reader_done(const struct reader *reader);

struct span get_span(struct reader *reader, size_t length);
void get_bytes(struct reader *reader, void *bytes, size_t length);
uint8_t get_u8(struct reader *reader);
uint16_t get_u16(struct reader *reader);
uint32_t get_u32(struct reader *reader);
uint64_t get_u64(struct reader *reader);
struct span get_blob(struct reader *reader);

/* Copies a blob of at most `capacity` bytes, and returns its length. */
size_t get_blob_into(struct reader *reader, void *bytes, size_t capacity);

/* Fails on an ASCII control character. Whatever else is not printable is replaced. */
void get_text(struct reader *reader, char *text, size_t capacity);

#endif
