#include "tests/support/plain_prfs.h"

#include <openssl/sha.h>
#include <stdio.h>
#include <stdlib.h>

struct known_key *import_random_key(struct rig *rig, symphony_key_type type, uint32_t usages)
{
    static unsigned keys;
    struct known_key *key = calloc(1, sizeof *key);
    char name[NAME_BYTES];

    require(key != NULL);
    snprintf(name, sizeof name, "prf%u", keys++);
    key->object = prf_key_named(name, type, SYMPHONY_IMPORTED);
    key->object.rules.usages = usages;
    key->prf = prf_find(type);
    key->field = prf_field(key->prf);
    for (size_t at = 0; at < key->object.rules.bytes / sizeof(limb); at += key->field->limbs)
        field_random(key->field, key->elements + at);
    key->object = rig_import(rig, key->object, (const uint8_t *)key->elements);
    return key;
}

static void mimc(const struct known_key *key, limb *x)
{
    for (size_t i = 0; i < key->prf->size; i++) {
        uint8_t label[64], digest[SHA512_DIGEST_LENGTH];
        int length = snprintf((char *)label, sizeof label, "symphony %s%c",
                              key_type_name(key->prf->type), (int)i);
        residue constant, square;

        field_reduce(key->field, constant, SHA512(label, (size_t)length, digest),
                     i > 0 ? sizeof digest : 0);
        field_add(key->field, x, x, constant);
        field_add(key->field, x, x, key->elements);
        field_mul(key->field, square, x, x);
        field_mul(key->field, x, x, square);
    }
    field_add(key->field, x, x, key->elements);
}

static void legendre(const struct known_key *key, limb *c, const limb *x)
{
    const struct prime_field *field = key->field;
    bool two_inputs = key->prf->function == FUNCTION_LEGENDRE2;
    residue value = {0}, a;

    for (size_t i = key->prf->size; i-- > 0;) {
        const limb *k = key->elements + (i << two_inputs) * field->limbs;

        (two_inputs ? field_mul : field_add)(field, a, x, k);
        field_add(field, a, a, c);
        for (int twice = 0; two_inputs && twice < 2; twice++)
            field_add(field, a, a, k + field->limbs);
        field_add(field, value, value, value);
        field_add(field, value, value, (residue){field_legendre_public(field, a) == 1});
    }
    field_copy(field, c, value);
}

static void add_link(const struct known_key *key, limb *c, const limb *x)
{
    if (key->prf->function == FUNCTION_MIMC) {
        field_add(key->field, c, c, x);
        mimc(key, c);
    } else {
        legendre(key, c, x);
    }
}

void plain_chain(const struct known_key *key, const limb *elements, size_t length, size_t links,
                 limb *value)
{
    enum prf_function function = key->prf->function;

    field_set(key->field, value, function == FUNCTION_LEGENDRE_BIT ? 0 : (int64_t)length);
    if (function == FUNCTION_LEGENDRE || function == FUNCTION_MIMC)
        add_link(key, value, (residue){0});
    for (size_t i = 0; i < links; i++)
        add_link(key, value, elements + i * key->field->limbs);
}

void plain_prf(const struct known_key *key, struct span message, limb *value)
{
    limb elements[2 * MAX_PACKED_BYTES / sizeof(limb)];
    size_t length = prf_elements(key->prf, message.length);

    prf_pack(key->prf, message, (uint8_t *)elements);
    plain_chain(key, elements, length, length, value);
}

void plain_record(const struct known_key *key, const limb *elements, size_t count,
                  uint8_t *digest_and_record)
{
    uint8_t message[1 + DIGEST_BYTES] = {1}, *nonce = digest_and_record + DIGEST_BYTES;
    uint8_t *next = nonce + RECORD_NONCE_BYTES;
    residue value;

    memcpy(message + 1, nonce, RECORD_NONCE_BYTES);
    for (size_t i = 0; i < count; i++, next += RECORD_ELEMENT_BYTES) {
        message[1 + RECORD_NONCE_BYTES] = (uint8_t)i;
        plain_prf(key, (struct span){message, 2 + RECORD_NONCE_BYTES}, value);
        field_add(key->field, value, value, elements + i * key->field->limbs);
        field_encode(key->field, next, value);
    }
    message[0] = 2;
    SHA256(digest_and_record, (size_t)(next - digest_and_record), message + 1);
    plain_prf(key, (struct span){message, sizeof message}, value);
    field_encode(key->field, next, value);
}

struct errand *ask_chains(struct rig *rig, const struct known_key *key,
                          symphony_prf_protocol protocol, const limb *elements, size_t length,
                          size_t messages)
{
    struct compute_header header = header_for(&key->object, SYMPHONY_KEYS_PRF, SYMPHONY_PRF);
    struct span input = {(const uint8_t *)elements, messages * length * key->field->bytes};

    header.protocol = protocol;
    return ask_compute(rig, &header, (struct piece){PIECE_LAST, length, .messages = messages},
                       input, NULL);
}

struct errand *ask_record(struct rig *rig, const struct object *key, const limb *elements,
                          size_t count, const uint8_t *digest_and_record)
{
    struct compute_header header =
        header_for(key, SYMPHONY_RECORD, elements ? SYMPHONY_ENCRYPT : SYMPHONY_DECRYPT);
    struct span public_part = {digest_and_record,
                               DIGEST_BYTES + (elements ? 0 : record_bytes(count))};
    struct span input = {(const uint8_t *)elements, elements ? count * RECORD_ELEMENT_BYTES : 0};

    return ask_compute(rig, &header, (struct piece){PIECE_LAST, count, .iv = public_part}, input,
                       NULL);
}

void sum_of_replies(const struct errand *errand, const struct prime_field *field, size_t at,
                    limb *sum)
{
    ck_assert_uint_le(at + field->bytes, output_of(errand).length);
    field_set(field, sum, 0);
    for (unsigned party = 0; party < PARTIES; party++) {
        residue share;

        ck_assert(field_decode(field, share, reply_of(errand, party).share.bytes + at));
        field_add(field, sum, sum, share);
    }
}
