/*
 * The secret of a TPM object, as the cluster sees it.
 *
 * A loaded object that is *protected* holds its key or data wrapped under the root key, at the same
 * length and in the same place. libtpms takes those bytes for the secret, and so it stores, swaps
 * and migrates the object as ever.
 */
#ifndef VTPM_SECRET_H
#define VTPM_SECRET_H

#include "client/symphony.h"
#include "vtpm/libtpms.h"

/* A secret and all that selects its permutation. It is plain data. */
struct secret {
    symphony_wrap_class wrap_class;
    symphony_key_type type;
    struct tpm_digest tweak; /* from the object's seed, so equal secrets do not look equal */
    struct tpm_secret value;
};

/*
 * True for symmetric keys, keyed-hash keys and sealed data. Not for parents, with which libtpms
 * itself computes, nor for an empty secret.
 */
bool is_protected(const struct tpm_public *public, const struct tpm_sensitive *sensitive);

/* The same for a slot, which may be NULL or hold a sequence or a public area alone. */
bool holds_wrapped(const struct tpm_object *object);

/* A keyed hash that may neither sign nor decrypt. The cluster unwraps it, and computes nothing. */
bool is_sealed_data(const struct tpm_public *public);

/* The secret of a protected object, which must be in its wrapped form. */
struct secret secret_of(const struct tpm_object *object);

/* Has the cluster SYMPHONY_WRAP or SYMPHONY_UNWRAP it in place. A failure leaves it as it was. */
symphony_status secret_convert(const struct tpm_public *public, struct tpm_sensitive *sensitive,
                               symphony_usage usage);

/* Local. Begins a stream in `algorithm`: a mode of AES, CMAC, or the hash of an HMAC. */
symphony_status secret_start(const struct secret *key, tpm_alg algorithm, symphony_usage usage,
                             struct span iv, symphony_stream **stream);

/* Gives a stream the last of its input, and takes all its output. */
symphony_status stream_complete(symphony_stream *stream, struct span in, uint8_t *out,
                                size_t capacity, size_t *length);

#endif
