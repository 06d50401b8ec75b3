/*
 * The client of RFC 9497's OPRF, in mode 0 and the suite ristretto255-SHA512. For a caller with
 * blinded points it only joins the shares of the answer.
 */
#include <string.h>

#include "client/prf.h"
#include "proto/ristretto.h"

#define MAX_INPUT_BYTES UINT16_MAX
#define SHA512_BLOCK_BYTES 128
#define BLINDS_AT_ONCE 32

_Static_assert(PRF_STATE_BYTES == crypto_core_ristretto255_SCALARBYTES, "the state is the blind");

static symphony_status check(struct span message, bool blinded)
{
    if (!blinded && message.length > MAX_INPUT_BYTES)
        return fail(SYMPHONY_E_USAGE,
                    "an OPRF takes %d bytes at most, not %zu: give it a digest of the message",
                    MAX_INPUT_BYTES, message.length);
    if (blinded && message.length != RISTRETTO_BYTES)
        return fail(SYMPHONY_E_USAGE, "a blinded point of ristretto255 has %u bytes, not %zu",
                    RISTRETTO_BYTES, message.length);
    if (blinded && !ristretto_is_generator(message.bytes))
        return fail(SYMPHONY_E_USAGE,
                    "a blinded point is not one of ristretto255, or is the neutral element: "
                    "blind with the suite ristretto255-SHA512 of RFC 9497");
    return SYMPHONY_OK;
}

static void absorb(crypto_hash_sha512_state *state, const void *bytes, size_t length)
{
    if (length > 0)
        crypto_hash_sha512_update(state, bytes, length);
}

static void absorb_length(crypto_hash_sha512_state *state, size_t length)
{
    absorb(state, (const uint8_t[]){(uint8_t)(length >> 8), (uint8_t)length}, 2);
}

/* Ends block `number` of expand_message_xmd. */
static void end_block(crypto_hash_sha512_state *state, uint8_t number, uint8_t *out)
{
    static const char domain[] = "HashToGroup-OPRFV1-\0-ristretto255-SHA512";
    static const uint8_t domain_bytes = sizeof domain - 1;

    absorb(state, &number, 1);
    absorb(state, domain, domain_bytes);
    absorb(state, &domain_bytes, 1);
    crypto_hash_sha512_final(state, out);
}

/* RFC 9380's hash_to_ristretto255. The 64 bytes that it maps are one block. */
static void hash_to_group(uint8_t *point, struct span message)
{
    static const uint8_t zeros[SHA512_BLOCK_BYTES];
    uint8_t block[crypto_hash_sha512_BYTES];
    crypto_hash_sha512_state state;

    crypto_hash_sha512_init(&state);
    absorb(&state, zeros, sizeof zeros);
    absorb(&state, message.bytes, message.length);
    absorb_length(&state, sizeof block);
    end_block(&state, 0, block);

    crypto_hash_sha512_init(&state);
    absorb(&state, block, sizeof block);
    end_block(&state, 1, block);

    crypto_core_ristretto255_from_hash(point, block);
    sodium_memzero(block, sizeof block);
}

/* Blind, of section 3.3.1. */
static void encode(struct prf_item *item, bool blinded, uint8_t *input)
{
    if (blinded) {
        memcpy(input, item->message.bytes, RISTRETTO_BYTES);
        return;
    }
    crypto_core_ristretto255_scalar_random(item->state);
    hash_to_group(input, item->message);
    ristretto_multiply(input, item->state, input);
}

/* Replaces each blind by its inverse. Many cost little more than one. */
static void invert_blinds(struct prf_item *items, size_t count)
{
    limb blinds[BLINDS_AT_ONCE][PRF_STATE_BYTES / sizeof(limb)];
    limb inverses[BLINDS_AT_ONCE][PRF_STATE_BYTES / sizeof(limb)];

    for (size_t done = 0; done < count; done += BLINDS_AT_ONCE) {
        size_t some = min_size(count - done, BLINDS_AT_ONCE);

        for (size_t i = 0; i < some; i++)
            memcpy(blinds[i], items[done + i].state, PRF_STATE_BYTES);
        field_invert_all(&FIELDS[FIELD_25519_ORDER], (limb *)inverses, (limb *)blinds, some);
        for (size_t i = 0; i < some; i++)
            memcpy(items[done + i].state, inverses[i], PRF_STATE_BYTES);
    }
    sodium_memzero(blinds, sizeof blinds);
    sodium_memzero(inverses, sizeof inverses);
}

/* Finalize, of section 3.3.1, once the blind is inverted. It unblinds the point in place. */
static void finalize(struct prf_item *item, uint8_t *point)
{
    static const char label[] = "Finalize";
    crypto_hash_sha512_state state;

    ristretto_multiply(point, item->state, point);
    crypto_hash_sha512_init(&state);
    absorb_length(&state, item->message.length);
    absorb(&state, item->message.bytes, item->message.length);
    absorb_length(&state, RISTRETTO_BYTES);
    absorb(&state, point, RISTRETTO_BYTES);
    absorb(&state, label, sizeof label - 1);
    crypto_hash_sha512_final(&state, item->out);
}

/* An honest host has vouched for each share, so each is a point. */
static symphony_status finish(const struct prf_slice *slice, const uint8_t *const shares[PARTIES])
{
    uint8_t evaluated[RISTRETTO_BYTES];

    if (!slice->blinded)
        invert_blinds(slice->items, slice->count);
    for (size_t i = 0, at = 0; i < slice->count; i++, at += RISTRETTO_BYTES) {
        ristretto_add(evaluated, shares[0] + at, shares[1] + at);
        ristretto_add(evaluated, evaluated, shares[2] + at);
        if (slice->blinded)
            memcpy(slice->items[i].out, evaluated, sizeof evaluated);
        else
            finalize(&slice->items[i], evaluated);
    }
    sodium_memzero(evaluated, sizeof evaluated);
    return SYMPHONY_OK;
}

const struct prf_client OPRF_CLIENT = {check, encode, finish};
