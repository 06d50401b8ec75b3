#include "proto/prfs.h"

#include <sodium.h>
#include <string.h>

#define TYPE(name) SYMPHONY_KEY_##name
#define BY(name, share_bytes, work, rounds)                                                        \
    {                                                                                              \
        SYMPHONY_PROTOCOL_##name, share_bytes,                                                     \
        {                                                                                          \
            work, rounds                                                                           \
        }                                                                                          \
    }

const struct name PRF_PROTOCOL_NAMES[] = {
    {"auto", SYMPHONY_PROTOCOL_AUTO},     {"open", SYMPHONY_PROTOCOL_OPEN},
    {"shared", SYMPHONY_PROTOCOL_SHARED}, {"basic", SYMPHONY_PROTOCOL_BASIC},
    {"cube", SYMPHONY_PROTOCOL_CUBE},     {"log", SYMPHONY_PROTOCOL_LOG},
    {"const", SYMPHONY_PROTOCOL_CONST},   {"vector", SYMPHONY_PROTOCOL_VECTOR},
    {"m4r", SYMPHONY_PROTOCOL_M4R},       {NULL, 0},
};

/* clang-format off */
const struct prf PRFS[] = {
    /*                                                 size                        bytes: in, out */
    {TYPE(LEGENDRE_BIT),        FUNCTION_LEGENDRE_BIT,    1, INPUT_DIGEST_ELEMENT, 32,  1,
     {BY(OPEN, 32, 1, 2), BY(SHARED, 32, 2, 30)}},
    {TYPE(LEGENDRE_BIT_PAPER),  FUNCTION_LEGENDRE_BIT,    1, INPUT_DIGEST_ELEMENT, 16,  1,
     {BY(OPEN, 16, 1, 2), BY(SHARED, 16, 1, 30)}},
    {TYPE(LEGENDRE),            FUNCTION_LEGENDRE,      256, INPUT_PACKED,         32, 32,
     {BY(OPEN, 256 * 32, 128, 40), BY(SHARED, 32, 256, 40)}},
    {TYPE(LEGENDRE_PAPER),      FUNCTION_LEGENDRE,      128, INPUT_PACKED,         16, 16,
     {BY(OPEN, 128 * 16, 32, 40), BY(SHARED, 16, 64, 40)}},
    {TYPE(LEGENDRE2),           FUNCTION_LEGENDRE2,     256, INPUT_PACKED,         32, 32,
     {BY(OPEN, 256 * 32, 128, 40), BY(SHARED, 32, 256, 40)}},
    {TYPE(LEGENDRE2_PAPER),     FUNCTION_LEGENDRE2,     128, INPUT_PACKED,         16, 16,
     {BY(OPEN, 128 * 16, 32, 40), BY(SHARED, 16, 64, 40)}},
    {TYPE(MIMC),                FUNCTION_MIMC,           82, INPUT_PACKED,         16, 16,
     {BY(BASIC, 16, 4, 164), BY(CUBE, 16, 4, 84)}, 1, 64},
    {TYPE(MIMC_PAPER),          FUNCTION_MIMC,           73, INPUT_PACKED,         16, 16,
     {BY(BASIC, 16, 4, 146), BY(CUBE, 16, 4, 75)}, 1, 64},
    {TYPE(MIMC_256),            FUNCTION_MIMC,          162, INPUT_PACKED,         32, 32,
     {BY(BASIC, 32, 16, 324), BY(CUBE, 32, 16, 164)}, 1, 64},

    {TYPE(NAOR_REINGOLD),       FUNCTION_NAOR_REINGOLD, 256, INPUT_DIGEST_BITS,    32, 32,
     {BY(LOG, 65, 64, 12), BY(CONST, 65, 128, 40)}},
    {TYPE(NAOR_REINGOLD_PAPER), FUNCTION_NAOR_REINGOLD, 128, INPUT_DIGEST_BITS,    16, 32,
     {BY(LOG, 65, 32, 11), BY(CONST, 65, 64, 40)}},
    {TYPE(LOWMC),               FUNCTION_LOWMC,          20, INPUT_DIGEST_BITS,    32, 32,
     {BY(VECTOR, 32, 1, 20), BY(M4R, 32, 1, 20)}, 32, SIZE_MAX},
    {TYPE(LOWMC_PAPER),         FUNCTION_LOWMC,          13, INPUT_DIGEST_BITS,    32, 32,
     {BY(VECTOR, 32, 1, 13), BY(M4R, 32, 1, 13)}, 32, SIZE_MAX},
    {TYPE(OPRF),                FUNCTION_OPRF,            1, INPUT_BLINDED_POINT,  32, 64,
     {BY(AUTO, 32, 32, 1)}},
    {0},
};
/* clang-format on */

const struct prf *prf_find(uint32_t type)
{
    for (const struct prf *prf = PRFS; prf->type; prf++)
        if (prf->type == type)
            return prf;
    return NULL;
}

const struct prime_field *prf_field(const struct prf *prf)
{
    return key_type_find(prf->type)->field;
}

const struct prime_field *prf_input_field(const struct prf *prf)
{
    return prf->input == INPUT_PACKED || prf->input == INPUT_DIGEST_ELEMENT ? prf_field(prf) : NULL;
}

const struct prf_protocol *prf_protocol(const struct prf *prf, symphony_prf_protocol id)
{
    if (id == SYMPHONY_PROTOCOL_AUTO || id == prf->protocols[0].id)
        return &prf->protocols[0];
    return id == prf->protocols[1].id ? &prf->protocols[1] : NULL;
}

symphony_status prf_check_protocol(const struct prf *prf, symphony_prf_protocol id)
{
    const char *name = key_type_name(prf->type);

    if (prf_protocol(prf, id))
        return SYMPHONY_OK;
    if (prf->protocols[1].id == SYMPHONY_PROTOCOL_AUTO)
        return fail(SYMPHONY_E_USAGE, "%s has only one protocol: name none", name);
    return fail(SYMPHONY_E_USAGE, "the protocol of %s is one of auto, %s, %s", name,
                name_of(PRF_PROTOCOL_NAMES, prf->protocols[0].id),
                name_of(PRF_PROTOCOL_NAMES, prf->protocols[1].id));
}

symphony_prf_protocol prf_choose(const struct prf *prf, size_t messages)
{
    return prf
        ->protocols[messages > 0 && messages >= prf->second_from && messages <= prf->second_to]
        .id;
}

size_t prf_elements(const struct prf *prf, size_t length)
{
    if (prf->input != INPUT_PACKED)
        return 1;
    return 1 +
           (length > MAX_PACKED_BYTES ? crypto_hash_sha256_BYTES : length) / (prf->input_bytes - 1);
}

void pack_elements(size_t element_bytes, struct span bytes, uint8_t end, uint8_t *elements)
{
    struct reader reader = reader_of(bytes);
    size_t payload = element_bytes - 1;

    for (; reader.rest.length >= payload; elements += element_bytes) {
        get_bytes(&reader, elements, payload);
        elements[payload] = 0;
    }
    memset(elements, 0, element_bytes);
    elements[reader.rest.length] = end;
    get_bytes(&reader, elements, reader.rest.length);
}

bool unpack_elements(size_t element_bytes, uint8_t *elements, size_t count, size_t *length)
{
    size_t payload = element_bytes - 1, last = (count - 1) * payload;
    size_t end = 0, end_byte = 0, spare = 0;

    for (size_t i = 0; i < count; i++) {
        spare |= elements[i * element_bytes + payload];
        memmove(elements + i * payload, elements + i * element_bytes, payload);
    }
    for (size_t at = last; at < last + payload; at++) {
        size_t byte = elements[at], is_zero = 0 - ((byte - 1) >> 8 & 1);

        end = (end & is_zero) | (at & ~is_zero);
        end_byte = (end_byte & is_zero) | byte;
    }
    *length = end;
    return (spare | (end_byte ^ END_OF_MESSAGE)) == 0;
}

void prf_pack_digest(const struct prf *prf, const uint8_t digest[DIGEST_BYTES], uint8_t *elements)
{
    pack_elements(prf->input_bytes, (struct span){digest, DIGEST_BYTES}, END_OF_DIGEST, elements);
}

void prf_pack(const struct prf *prf, struct span message, uint8_t *elements)
{
    uint8_t digest[crypto_hash_sha256_BYTES];

    if (message.length <= MAX_PACKED_BYTES) {
        pack_elements(prf->input_bytes, message, END_OF_MESSAGE, elements);
        return;
    }
    crypto_hash_sha256(digest, message.bytes, message.length);
    prf_pack_digest(prf, digest, elements);
    sodium_memzero(digest, sizeof digest);
}
