/* X25519 identities, and the files that hold a 32-byte secret: an identity or a store key. */
#ifndef PROTO_IDENTITY_H
#define PROTO_IDENTITY_H

#include "proto/base.h"

#define PUBLIC_KEY_BYTES 32
#define SECRET_BYTES 32

struct identity {
    uint8_t secret[SECRET_BYTES];
    uint8_t public_key[PUBLIC_KEY_BYTES];
};

/* Fills in the public key from the secret. */
void identity_complete(struct identity *identity);
void identity_generate(struct identity *identity);
symphony_status identity_read(const char *path, struct identity *identity);

/* A secret file is one line: "symphony-secret-v1", a space and 64 hex digits. */
symphony_status secret_read(const char *path, uint8_t secret[SECRET_BYTES]);

/* Creates the file, durably and for its owner alone. Never replaces one. */
symphony_status secret_write(const char *path, const uint8_t secret[SECRET_BYTES]);

/* A public key as it is written in configuration files. */
struct key_text {
    char hex[2 * PUBLIC_KEY_BYTES + 1];
};
struct key_text public_key_text(const uint8_t public_key[PUBLIC_KEY_BYTES]);

#endif
