/* The encryption of a backup: a stream of any length to a public key, in bounded memory. */
#ifndef MPCD_MPCCTL_BACKUP_STREAM_H
#define MPCD_MPCCTL_BACKUP_STREAM_H

#include <sodium.h>
#include <stdio.h>

#include "proto/identity.h"
#include "proto/wire.h"

#define CHUNK_BYTES ((size_t)64 << 10)

typedef symphony_status byte_sink(void *context, struct span bytes);

/* For writing or for reading. Whoever has one must wipe it. */
struct backup_stream {
    crypto_secretstream_xchacha20poly1305_state state;
    struct span associated; /* with every chunk; the caller's */
    uint8_t plain[CHUNK_BYTES];
    size_t length; /* of `plain` */

    byte_sink *sink;
    void *context;

    FILE *file;
    size_t taken; /* of `plain` */
    bool last;    /* `plain` is the last chunk */
};

symphony_status encryption_begin(struct backup_stream *stream, struct span associated,
                                 const uint8_t public_key[PUBLIC_KEY_BYTES], byte_sink *sink,
                                 void *context);
symphony_status encryption_add(struct backup_stream *stream, struct span bytes);
symphony_status encryption_end(struct backup_stream *stream);

symphony_status decryption_begin(struct backup_stream *stream, struct span associated,
                                 const struct identity *key, FILE *file);

/* Replaces the contents of `out` by the next `length` bytes. Fewer are a failure. */
symphony_status decryption_take(struct backup_stream *stream, size_t length, struct buffer *out);

/* Whether all has been taken. That shows that the file was neither cut nor extended. */
bool decryption_is_done(const struct backup_stream *stream);

/* The failure for a backup that does not open, or a file that could not be read. */
symphony_status unreadable_backup(FILE *file);

#endif
