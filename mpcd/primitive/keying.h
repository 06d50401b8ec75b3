/* Keys that make keys. Every value here stays shared. All of these take rounds. */
#ifndef MPCD_PRIMITIVE_KEYING_H
#define MPCD_PRIMITIVE_KEYING_H

#include "mpcd/binary/secret.h"
#include "proto/key_source.h"

/* Fills `child` by SP 800-108 in counter mode, or by HKDF (RFC 5869). */
void derive_key(struct run *run, const struct key_source *source, struct secret parent,
                struct secret child);

/* Fills `child` by SYMPHONY_PRF_KDF. `parent` is a key of `prf`, and `input` may be empty. */
void derive_by_prf(struct run *run, const struct prf *prf, const struct key_source *source,
                   struct secret parent, struct secret input, struct secret child);

/* Sets the one byte of `verdict` to whether the key has this check value: the start of what its
 * type's mechanism makes of a zero block, if that is a cipher, and of nothing if it is a MAC. */
void judge_check_value(struct run *run, const struct key_type *type, struct secret key,
                       struct span check, struct secret verdict);

/* `wrapped` has the length that wrapped_length() gives. */
void wrap_key(struct run *run, const struct key_source *source, struct secret kek,
              struct secret key, struct secret wrapped);

/* The verdict is 0 if the wrapped key is not sound. Otherwise it is one more than the number of
 * bytes at the end of `key` that are padding, which there can be only with source->any_length. */
void unwrap_key(struct run *run, const struct key_source *source, struct secret kek,
                struct secret key, struct secret verdict);

#endif
