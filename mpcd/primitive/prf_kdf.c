/*
 * A child of m bytes, from the key of a PRF over a prime field. It is the start of
 *
 *     prf(m, SHA-256(SHA-256(label), context), input),
 *
 * where the input is another key, or nothing. That key and the child stay shared throughout.
 */
#include "mpcd/prime/convert.h"
#include "mpcd/primitive/field_prfs.h"
#include "mpcd/primitive/keying.h"

#define INPUT_AT (1 + crypto_hash_sha256_BYTES)

/* The packed message, with zeros in the place of the input. */
static struct public_vector public_elements(struct run *run, const struct prf *prf,
                                            const struct key_source *source, size_t child_bytes,
                                            size_t input_bytes)
{
    uint8_t message[INPUT_AT + MAX_INPUT_KEY_BYTES] = {(uint8_t)child_bytes};
    uint8_t label[crypto_hash_sha256_BYTES];
    struct span whole = {message, INPUT_AT + input_bytes};
    struct public_vector elements =
        public_new(run, prf_field(prf), prf_elements(prf, whole.length));
    crypto_hash_sha256_state hash;

    require(whole.length <= sizeof message);
    crypto_hash_sha256(label, source->before.bytes, source->before.length);
    crypto_hash_sha256_init(&hash);
    crypto_hash_sha256_update(&hash, label, sizeof label);
    crypto_hash_sha256_update(&hash, source->after.bytes, source->after.length);
    crypto_hash_sha256_final(&hash, message + 1);
    prf_pack(prf, whole, (uint8_t *)elements.elements);
    return elements;
}

/* Two rounds. Packing is linear in the bits, so the input's can be added in their places. */
static void add_input(struct run *run, struct prime_vector elements, struct secret input)
{
    const struct prime_field *field = elements.field;
    size_t payload_bits = 8 * (field->bytes - 1), count = 8 * input.length;
    struct prime_vector bits = prime_zeros(run, field, elements.count * payload_bits);

    prime_copy(prime_part(bits, 8 * (size_t)INPUT_AT, count),
               prime_from_bits(run, field, input, count));
    prime_add_to(run, elements, prime_number_of_bits(run, bits, payload_bits));
}

void derive_by_prf(struct run *run, const struct prf *prf, const struct key_source *source,
                   struct secret parent, struct secret input, struct secret child)
{
    struct prime_vector elements =
        prime_of_public(run, public_elements(run, prf, source, child.length, input.length));

    if (input.length > 0)
        add_input(run, elements, input);

    struct prime_vector output =
        field_prf_once(run, prf, as_elements(elements.field, parent), elements);
    secret_copy(child, secret_part(prime_to_binary(run, output), 0, child.length));
}
