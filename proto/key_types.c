#include "proto/key_types.h"

#define BYTE_STRING SHARING_BINARY, RENEW_BY_XOR
#define ANY_USAGE ORDINARY_USAGES | PURPOSES, ORDINARY_USAGES
#define MOST SYMPHONY_MAX_KEY_BYTES

#define ELEMENTS(count, bytes)                                                                     \
    SHARING_PRIME, RENEW_BY_ADDITION, (count) * (bytes), (count) * (bytes), (count) * (bytes)
#define FIELD(name) (&FIELDS[FIELD_##name])

/* A key has only one of the uses that its type offers (rule F8), and is never extractable. */
#define PRF_ONLY SYMPHONY_PRF, SYMPHONY_PRF, RIGHT_EXPORT
#define ANY_PURPOSE SYMPHONY_PRF | RECORD_USAGES | SYMPHONY_DERIVE, SYMPHONY_PRF, RIGHT_EXPORT

/* clang-format off */
const struct key_type KEY_TYPES[] = {
    /*                                      bytes: least, most, usual                     check value           PRF */
    {SYMPHONY_KEY_AES_128, "aes-128", BYTE_STRING, 16,   16, 16, ANY_USAGE, RIGHT_EXPORT, SYMPHONY_AES_ECB,     SYMPHONY_AES_CMAC},
    {SYMPHONY_KEY_AES_192, "aes-192", BYTE_STRING, 24,   24, 24, ANY_USAGE, RIGHT_EXPORT, SYMPHONY_AES_ECB,     SYMPHONY_AES_CMAC},
    {SYMPHONY_KEY_AES_256, "aes-256", BYTE_STRING, 32,   32, 32, ANY_USAGE, RIGHT_EXPORT, SYMPHONY_AES_ECB,     SYMPHONY_AES_CMAC},
    {SYMPHONY_KEY_SECRET,  "secret",  BYTE_STRING,  1, MOST, 32, ANY_USAGE, RIGHT_EXPORT, SYMPHONY_HMAC_SHA256, SYMPHONY_HMAC_SHA256},
    {SYMPHONY_KEY_DATA,    "data",    BYTE_STRING,  0, MOST, 32, 0, 0,      RIGHT_READ},

    {SYMPHONY_KEY_LEGENDRE_BIT,        "legendre-bit",        ELEMENTS(  1, 32), PRF_ONLY,    .field = FIELD(P256)},
    {SYMPHONY_KEY_LEGENDRE_BIT_PAPER,  "legendre-bit-paper",  ELEMENTS(  1, 16), PRF_ONLY,    .field = FIELD(P128), .weak = true},
    {SYMPHONY_KEY_LEGENDRE,            "legendre",            ELEMENTS(256, 32), ANY_PURPOSE, .field = FIELD(P256)},
    {SYMPHONY_KEY_LEGENDRE_PAPER,      "legendre-paper",      ELEMENTS(128, 16), PRF_ONLY,    .field = FIELD(P128), .weak = true},
    {SYMPHONY_KEY_LEGENDRE2,           "legendre2",           ELEMENTS(512, 32), ANY_PURPOSE, .field = FIELD(P256)},
    {SYMPHONY_KEY_LEGENDRE2_PAPER,     "legendre2-paper",     ELEMENTS(256, 16), PRF_ONLY,    .field = FIELD(P128), .weak = true},
    {SYMPHONY_KEY_MIMC,                "mimc",                ELEMENTS(  1, 16), PRF_ONLY,    .field = FIELD(P128)},
    {SYMPHONY_KEY_MIMC_PAPER,          "mimc-paper",          ELEMENTS(  1, 16), PRF_ONLY,    .field = FIELD(P128), .weak = true},
    {SYMPHONY_KEY_MIMC_256,            "mimc-256",            ELEMENTS(  1, 32), ANY_PURPOSE, .field = FIELD(P256)},
    {SYMPHONY_KEY_NAOR_REINGOLD,       "naor-reingold",       ELEMENTS(257, 32), PRF_ONLY,    .field = FIELD(NIST256_ORDER), .no_zeros = true},
    {SYMPHONY_KEY_NAOR_REINGOLD_PAPER, "naor-reingold-paper", ELEMENTS(129, 32), PRF_ONLY,    .field = FIELD(NIST256_ORDER), .no_zeros = true, .weak = true},
    {SYMPHONY_KEY_LOWMC,               "lowmc",         BYTE_STRING, 16, 16, 16, PRF_ONLY},
    {SYMPHONY_KEY_LOWMC_PAPER,         "lowmc-paper",   BYTE_STRING, 16, 16, 16, PRF_ONLY,    .weak = true},
    {SYMPHONY_KEY_OPRF,                "oprf",                ELEMENTS(  1, 32), PRF_ONLY,    .field = FIELD(25519_ORDER), .no_zeros = true},
    {0},
};
/* clang-format on */

const struct key_type PIN_TYPE = {0, "pin", BYTE_STRING, PADDED_PIN_BYTES, PADDED_PIN_BYTES};

const struct key_type *key_type_find(uint32_t id)
{
    for (const struct key_type *type = KEY_TYPES; type->name; type++)
        if (type->id == id)
            return type;
    return NULL;
}

symphony_status key_type_parse(const char *name, symphony_key_type *id)
{
    struct name names[COUNT_OF(KEY_TYPES)] = {0}, *next = names;
    uint32_t value = 0;

    for (const struct key_type *type = KEY_TYPES; type->name; type++)
        if (is_key_type(type->id))
            *next++ = (struct name){type->name, type->id};
    TRY(parse_name(names, "key type", name, &value));
    *id = value;
    return SYMPHONY_OK;
}

const char *key_type_name(symphony_key_type id)
{
    const struct key_type *type = key_type_find(id);

    return type ? type->name : "unknown";
}

bool is_key_type(symphony_key_type id)
{
    const struct key_type *type = key_type_find(id);

    return type && type->usages != 0;
}

size_t key_type_bytes(symphony_key_type id)
{
    const struct key_type *type = key_type_find(id);

    return type && type->least_bytes == type->most_bytes ? type->most_bytes : 0;
}
