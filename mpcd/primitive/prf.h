/*
 * The PRF of a key for Symphony's own purposes: file keys, saved states and the tweaked wrap.
 *
 * It is KMAC256's keyed sponge with the function name "Symphony" in place of "KMAC". No mechanism
 * lets a caller choose that name, so none can reach these values. docs/formats.md fixes the bytes.
 */
#ifndef MPCD_PRIMITIVE_PRF_H
#define MPCD_PRIMITIVE_PRF_H

#include "mpcd/primitive/hash.h"
#include "mpcd/primitive/job.h"

/* The first byte of every input. */
enum prf_purpose { PRF_FILE_KEY = 1, PRF_STATE_TAG = 2, PRF_STATE_MASK = 3, PRF_WRAP_ROUND = 4 };

/* Local: a call for hash_run() that fills `out` with the PRF of the purpose, `context` and `input`.
 * A purpose has contexts of one length, or none that is the start of another. */
struct hash_call prf_call(struct run *run, const struct key_use *key, enum prf_purpose purpose,
                          struct span context, struct secret input, struct secret out);

#endif
