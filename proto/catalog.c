#include "proto/catalog.h"

#include <inttypes.h>
#include <strings.h>

#define AES_KEYS                                                                                   \
    (1U << SYMPHONY_KEY_AES_128 | 1U << SYMPHONY_KEY_AES_192 | 1U << SYMPHONY_KEY_AES_256)
#define SECRET_KEYS (1U << SYMPHONY_KEY_SECRET)
#define ALL_KEYS (AES_KEYS | SECRET_KEYS)
#define CIPHER (SYMPHONY_ENCRYPT | SYMPHONY_DECRYPT)
#define TAGS (SYMPHONY_MAC | SYMPHONY_VERIFY)

/* A shorter tag could be guessed, and a longer one then found a byte at a time. */
#define LEAST_VERIFIED_BYTES 4
#define MOST_VERIFIED_BYTES 4096

const struct name KEY_TYPE_NAMES[] = {
    {"aes-128", SYMPHONY_KEY_AES_128},
    {"aes-192", SYMPHONY_KEY_AES_192},
    {"aes-256", SYMPHONY_KEY_AES_256},
    {"secret", SYMPHONY_KEY_SECRET},
    {NULL, 0},
};

const struct name USAGE_NAMES[] = {
    {"encrypt", SYMPHONY_ENCRYPT}, {"decrypt", SYMPHONY_DECRYPT},
    {"mac", SYMPHONY_MAC},         {"verify", SYMPHONY_VERIFY},
    {"seal", SYMPHONY_SEAL},       {"derive", SYMPHONY_DERIVE},
    {"wrap", SYMPHONY_WRAP},       {"unwrap", SYMPHONY_UNWRAP},
    {"hash", SYMPHONY_HASH},       {NULL, 0},
};

const struct name ORIGIN_NAMES[] = {
    {"generated", SYMPHONY_GENERATED}, {"imported", SYMPHONY_IMPORTED},
    {"combined", SYMPHONY_COMBINED},   {"derived", SYMPHONY_DERIVED},
    {"unwrapped", SYMPHONY_UNWRAPPED}, {NULL, 0},
};

const struct name SBOX_NAMES[] = {
    {"auto", SYMPHONY_SBOX_AUTO},
    {"circuit", SYMPHONY_SBOX_CIRCUIT},
    {"lut16", SYMPHONY_SBOX_LUT16},
    {"lut256", SYMPHONY_SBOX_LUT256},
    {NULL, 0},
};

/* clang-format off */
/*                                   core         block digest state suffix cost rounds */
static const struct hash SHA1 =      {CORE_SHA1,    64,  20,    20,   0x80,  1,   420};
static const struct hash SHA256 =    {CORE_SHA256,  64,  32,    32,   0x80,  1,   470};
static const struct hash SHA384 =    {CORE_SHA512, 128,  48,    64,   0x80,  2,   670};
static const struct hash SHA512 =    {CORE_SHA512, 128,  64,    64,   0x80,  2,   670};
static const struct hash SHA3_256 =  {CORE_KECCAK, 136,  32,   200,   0x06,  8,    24};
static const struct hash SHA3_384 =  {CORE_KECCAK, 104,  48,   200,   0x06,  8,    24};
static const struct hash SHA3_512 =  {CORE_KECCAK,  72,  64,   200,   0x06,  8,    24};
static const struct hash CSHAKE128 = {CORE_KECCAK, 168,  32,   200,   0x04,  8,    24};
static const struct hash CSHAKE256 = {CORE_KECCAK, 136,  64,   200,   0x04,  8,    24};

const struct mechanism MECHANISMS[] = {
    /*                                                                                   IV  tag: usual, least, most */
    {SYMPHONY_AES_ECB,       "ecb",           FAMILY_MODE, AES_KEYS,    CIPHER, NULL,        0, .whole_blocks = true},
    {SYMPHONY_AES_CBC,       "cbc",           FAMILY_MODE, AES_KEYS,    CIPHER, NULL,       16, .whole_blocks = true},
    {SYMPHONY_AES_CFB,       "cfb",           FAMILY_MODE, AES_KEYS,    CIPHER, NULL,       16},
    {SYMPHONY_AES_OFB,       "ofb",           FAMILY_MODE, AES_KEYS,    CIPHER, NULL,       16},
    {SYMPHONY_AES_CTR,       "ctr",           FAMILY_MODE, AES_KEYS,    CIPHER, NULL,       16},
    {SYMPHONY_AES_GCM,       "gcm",           FAMILY_GCM,  AES_KEYS,    CIPHER, NULL,       12, 16, 4, 16},
    {SYMPHONY_AES_GMAC,      "gmac",          FAMILY_GCM,  AES_KEYS,    TAGS,   NULL,       12, 16, 4, 16},
    {SYMPHONY_AES_CMAC,      "cmac",          FAMILY_CMAC, AES_KEYS,    TAGS,   NULL,        0, 16, 1, 16},
    {SYMPHONY_HMAC_SHA1,     "hmac-sha1",     FAMILY_HMAC, ALL_KEYS,    TAGS,   &SHA1,       0, 20, 4, 20},
    {SYMPHONY_HMAC_SHA256,   "hmac-sha256",   FAMILY_HMAC, ALL_KEYS,    TAGS,   &SHA256,     0, 32, 4, 32},
    {SYMPHONY_HMAC_SHA384,   "hmac-sha384",   FAMILY_HMAC, ALL_KEYS,    TAGS,   &SHA384,     0, 48, 4, 48},
    {SYMPHONY_HMAC_SHA512,   "hmac-sha512",   FAMILY_HMAC, ALL_KEYS,    TAGS,   &SHA512,     0, 64, 4, 64},
    {SYMPHONY_HMAC_SHA3_256, "hmac-sha3-256", FAMILY_HMAC, ALL_KEYS,    TAGS,   &SHA3_256,   0, 32, 4, 32},
    {SYMPHONY_HMAC_SHA3_384, "hmac-sha3-384", FAMILY_HMAC, ALL_KEYS,    TAGS,   &SHA3_384,   0, 48, 4, 48},
    {SYMPHONY_HMAC_SHA3_512, "hmac-sha3-512", FAMILY_HMAC, ALL_KEYS,    TAGS,   &SHA3_512,   0, 64, 4, 64},
    {SYMPHONY_KMAC_128,      "kmac-128",      FAMILY_KMAC, SECRET_KEYS, TAGS,   &CSHAKE128,  0, 32, 1, UINT32_MAX},
    {SYMPHONY_KMAC_256,      "kmac-256",      FAMILY_KMAC, SECRET_KEYS, TAGS,   &CSHAKE256,  0, 64, 1, UINT32_MAX},

    {SYMPHONY_SHA256,        "sha256",        FAMILY_HASH, 0, SYMPHONY_HASH,    &SHA256,     0, 32, 32, 32},
    {SYMPHONY_SHA384,        "sha384",        FAMILY_HASH, 0, SYMPHONY_HASH,    &SHA384,     0, 48, 48, 48},
    {SYMPHONY_SHA512,        "sha512",        FAMILY_HASH, 0, SYMPHONY_HASH,    &SHA512,     0, 64, 64, 64},
    {SYMPHONY_SHA3_256,      "sha3-256",      FAMILY_HASH, 0, SYMPHONY_HASH,    &SHA3_256,   0, 32, 32, 32},
    {SYMPHONY_SHA3_384,      "sha3-384",      FAMILY_HASH, 0, SYMPHONY_HASH,    &SHA3_384,   0, 48, 48, 48},
    {SYMPHONY_SHA3_512,      "sha3-512",      FAMILY_HASH, 0, SYMPHONY_HASH,    &SHA3_512,   0, 64, 64, 64},

    {SYMPHONY_SEALED_FILE,   "sealed-file",   FAMILY_SEAL,         ALL_KEYS, SYMPHONY_SEAL, NULL, 32},
    {SYMPHONY_KBKDF,         "kbkdf",         FAMILY_KDF,          ALL_KEYS, SYMPHONY_DERIVE},
    {SYMPHONY_HKDF,          "hkdf",          FAMILY_KDF,          ALL_KEYS, SYMPHONY_DERIVE},
    {SYMPHONY_AES_KW,        "kw",            FAMILY_KEY_WRAP,     AES_KEYS, WRAP_USAGES},
    {SYMPHONY_AES_KWP,       "kwp",           FAMILY_KEY_WRAP,     AES_KEYS, WRAP_USAGES},
    {SYMPHONY_AES_CBC_WRAP,  "cbc-wrap",      FAMILY_KEY_WRAP,     AES_KEYS, WRAP_USAGES, NULL, 16},
    {SYMPHONY_AES_GCM_WRAP,  "gcm-wrap",      FAMILY_KEY_WRAP,     AES_KEYS, WRAP_USAGES, NULL, 12, 16, 4, 16},
    {SYMPHONY_TWEAKED_WRAP,  "tweaked-wrap",  FAMILY_TWEAKED_WRAP, ALL_KEYS, WRAP_USAGES},
    {0},
};
/* clang-format on */

const char *key_type_name(symphony_key_type type)
{
    const char *name = name_of(KEY_TYPE_NAMES, type);

    return name ? name : type == SYMPHONY_KEY_DATA ? "data" : "unknown";
}

size_t key_type_bytes(symphony_key_type type)
{
    static const size_t bytes[] = {
        [SYMPHONY_KEY_AES_128] = 16, [SYMPHONY_KEY_AES_192] = 24, [SYMPHONY_KEY_AES_256] = 32};

    return (size_t)type < COUNT_OF(bytes) ? bytes[type] : 0;
}

const struct mechanism *mechanism_find(unsigned id)
{
    for (const struct mechanism *mechanism = MECHANISMS; mechanism->name; mechanism++)
        if (mechanism->id == id)
            return mechanism;
    return NULL;
}

symphony_status mechanism_parse(const char *name, uint32_t usages,
                                const struct mechanism **mechanism)
{
    char known[FAILURE_TEXT_BYTES] = "";

    for (const struct mechanism *candidate = MECHANISMS; candidate->name; candidate++) {
        if (!(candidate->usages & usages))
            continue;
        if (strcasecmp(candidate->name, name) == 0) {
            *mechanism = candidate;
            return SYMPHONY_OK;
        }
        append_item(known, sizeof known, candidate->name);
    }
    return fail(SYMPHONY_E_USAGE, "'%s' is not one of %s", name, known);
}

bool mechanism_takes(const struct mechanism *mechanism, symphony_key_type type)
{
    return type <= SYMPHONY_KEY_SECRET && (mechanism->key_types >> type & 1) != 0;
}

symphony_status mechanism_check_type(const struct mechanism *mechanism, const char *key,
                                     symphony_key_type type)
{
    if (mechanism_takes(mechanism, type))
        return SYMPHONY_OK;
    return fail(SYMPHONY_E_USAGE, "%s is of type %s, and %s takes %s", key, key_type_name(type),
                mechanism->name,
                mechanism->key_types == 0          ? "no key"
                : mechanism->key_types == AES_KEYS ? "an AES key"
                                                   : "a key of type secret");
}

symphony_status mechanism_check_iv(const struct mechanism *mechanism, size_t bytes)
{
    if (mechanism->family == FAMILY_GCM && (bytes == 0 || bytes > SYMPHONY_MAX_IV_BYTES))
        return fail(SYMPHONY_E_USAGE, "%s takes an IV of 1 to %d bytes, best of 12, and not of %zu",
                    mechanism->name, SYMPHONY_MAX_IV_BYTES, bytes);
    if (mechanism->family == FAMILY_GCM || bytes == mechanism->iv_bytes)
        return SYMPHONY_OK;
    if (mechanism->iv_bytes == 0)
        return fail(SYMPHONY_E_USAGE, "%s takes no IV", mechanism->name);
    return fail(SYMPHONY_E_USAGE, "%s takes an IV of %zu bytes, not of %zu", mechanism->name,
                mechanism->iv_bytes, bytes);
}

size_t mechanism_longest_tag(const struct mechanism *mechanism, symphony_usage usage)
{
    return min_size(mechanism->most_tag_bytes,
                    usage == SYMPHONY_VERIFY ? MOST_VERIFIED_BYTES : SIZE_MAX);
}

symphony_status mechanism_check_tag(const struct mechanism *mechanism, symphony_usage usage,
                                    uint64_t bytes)
{
    size_t least = mechanism->least_tag_bytes, most = mechanism_longest_tag(mechanism, usage);

    if (usage == SYMPHONY_VERIFY)
        least = max_size(least, LEAST_VERIFIED_BYTES);
    if (bytes >= least && bytes <= most)
        return SYMPHONY_OK;
    if (most == 0)
        return fail(SYMPHONY_E_USAGE, "%s has no tag", mechanism->name);
    return fail(SYMPHONY_E_USAGE, "%s %s tags of %zu to %zu bytes, not of %" PRIu64,
                mechanism->name, usage == SYMPHONY_VERIFY ? "verifies" : "has", least, most, bytes);
}
