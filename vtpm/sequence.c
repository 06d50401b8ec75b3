/*
 * MAC sequences under a protected key.
 *
 * All of one lies in its own slot, as the contexts of four SHA-512 states. libtpms swaps and
 * migrates those byte for byte, but only for a hash sequence: so ours are flagged as both kinds,
 * which no other sequence is. The slot changes only when a command has succeeded, so one that
 * fails can be sent again.
 */
#include <string.h>

#include "vtpm/root.h"
#include "vtpm/secret.h"

HOOK(ObjectCreateHMACSequence);
HOOK(TPM2_SequenceUpdate);
HOOK(TPM2_SequenceComplete);

#define OUR_FLAGS (HMAC_SEQUENCE | HASH_SEQUENCE)

/* This is stored with the volatile state, so it changes only with the version of the mark. */
struct progress {
    struct secret key;
    tpm_alg algorithm;
    struct TPM2B(400) saved; /* by symphony_save(). Empty before the first update. */
};

union contexts {
    struct progress progress;
    uint8_t bytes[TPM_HASH_STATES][SHA512_CONTEXT_BYTES];
};
_Static_assert(sizeof(struct progress) == 608, "as docs/formats.md has it");

static struct tpm_sequence *sequence_at(uint32_t handle)
{
    return (struct tpm_sequence *)HandleToObject(handle);
}

static bool is_ours(const struct tpm_sequence *sequence)
{
    return (sequence->flags & OUR_FLAGS) == OUR_FLAGS;
}

static void store(struct tpm_sequence *sequence, const struct progress *progress)
{
    union contexts contexts = {.bytes = {{0}}};

    contexts.progress = *progress;
    for (size_t i = 0; i < TPM_HASH_STATES; i++) {
        CryptHashStart(&sequence->states[i], TPM_ALG_SHA512);
        memcpy(sequence->states[i].context, contexts.bytes[i], SHA512_CONTEXT_BYTES);
    }
}

/* The caller frees the stream, also after a failure. */
static symphony_status resume(const struct tpm_sequence *sequence, struct progress *progress,
                              symphony_stream **stream)
{
    union contexts contexts;

    for (size_t i = 0; i < TPM_HASH_STATES; i++)
        memcpy(contexts.bytes[i], sequence->states[i].context, SHA512_CONTEXT_BYTES);
    *progress = contexts.progress;
    if (progress->key.value.size > sizeof progress->key.value.bytes ||
        progress->saved.size > sizeof progress->saved.bytes)
        return fail(SYMPHONY_E_USAGE, "the state of a sequence is damaged: flush it");

    TRY(secret_start(&progress->key, progress->algorithm, SYMPHONY_MAC, (struct span){0}, stream));
    if (progress->saved.size == 0)
        return SYMPHONY_OK;
    return symphony_restore(*stream, progress->saved.bytes, progress->saved.size);
}

tpm_rc __wrap_ObjectCreateHMACSequence(tpm_alg algorithm, struct tpm_object *key,
                                       struct tpm_digest *auth, uint32_t *handle)
{
    tpm_rc result = __real_ObjectCreateHMACSequence(algorithm, key, auth, handle);

    if (result == TPM_RC_SUCCESS && holds_wrapped(key)) {
        sequence_at(*handle)->flags |= OUR_FLAGS;
        store(sequence_at(*handle), &(struct progress){secret_of(key), algorithm});
    }
    return result;
}

static symphony_status absorb(struct tpm_sequence *sequence, struct span data,
                              symphony_stream **stream)
{
    struct progress progress;
    size_t length = 0;

    TRY(resume(sequence, &progress, stream));
    TRY(symphony_update(*stream, data.bytes, data.length, NULL, 0, &length));
    TRY(symphony_save(*stream, progress.saved.bytes, sizeof progress.saved.bytes, &length));
    progress.saved.size = (uint16_t)length;
    store(sequence, &progress);
    return SYMPHONY_OK;
}

tpm_rc __wrap_TPM2_SequenceUpdate(struct tpm_sequence_input *in)
{
    struct tpm_sequence *sequence = sequence_at(in->handle);
    symphony_stream *stream = NULL;

    if (!is_ours(sequence))
        return __real_TPM2_SequenceUpdate(in);

    symphony_status status = absorb(sequence, SPAN_OF(in->data), &stream);
    symphony_stream_free(stream);
    return guest_result(status);
}

static symphony_status finish(const struct tpm_sequence *sequence, struct span data,
                              struct tpm_digest *tag, symphony_stream **stream)
{
    struct progress progress;
    size_t length = 0;

    TRY(resume(sequence, &progress, stream));
    TRY(stream_complete(*stream, data, tag->bytes, sizeof tag->bytes, &length));
    tag->size = (uint16_t)length;
    return SYMPHONY_OK;
}

tpm_rc __wrap_TPM2_SequenceComplete(struct tpm_sequence_input *in, struct tpm_digest *out)
{
    struct tpm_sequence *sequence = sequence_at(in->handle);
    symphony_stream *stream = NULL;
    struct tpm_digest tag = {0};

    if (!is_ours(sequence))
        return __real_TPM2_SequenceComplete(in, out);

    symphony_status status = finish(sequence, SPAN_OF(in->data), &tag, &stream);
    symphony_stream_free(stream);
    if (status != SYMPHONY_OK)
        return guest_result(status);

    /* libtpms ends an HMAC of no meaning in its place,
     * and so makes the ticket and frees the slot. */
    sequence->flags &= ~(uint32_t)HASH_SEQUENCE;
    CryptHmacStart(sequence->states, TPM_ALG_SHA256, 0, tag.bytes);
    tpm_rc result = __real_TPM2_SequenceComplete(in, out);
    *out = tag;
    return result;
}
