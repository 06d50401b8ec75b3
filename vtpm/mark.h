/*
 * The mark, which says that a TPM state is ours and names its root key. It is a file in the state
 * folder, and the start of each state that libtpms writes. docs/formats.md has the bytes.
 */
#ifndef VTPM_MARK_H
#define VTPM_MARK_H

#include "proto/object.h"

/* A TPM keeps the version that it was made with, since nothing shows how a secret was wrapped. */
enum mark_version {
    MARK_SEED_AS_TWEAK = 1,
    MARK_HASHED_TWEAK = 2,
    MARK_NEWEST = MARK_HASHED_TWEAK,
};

struct mark {
    uint8_t version;
    uint8_t root_id[ID_BYTES];
    char root_name[NAME_BYTES];
};

void mark_put(struct buffer *buffer, const struct mark *mark);

/* Reads the mark that `bytes` begin with, whoever wrote them, and gives its `length`. */
symphony_status mark_parse(struct span bytes, struct mark *mark, size_t *length);

#endif
