#include "proto/catalog.h"

#include <endian.h>
#include <string.h>
#include <strings.h>

#define AES_KEYS                                                                                   \
    (1U << SYMPHONY_KEY_AES_128 | 1U << SYMPHONY_KEY_AES_192 | 1U << SYMPHONY_KEY_AES_256)
#define CIPHER (SYMPHONY_ENCRYPT | SYMPHONY_DECRYPT)

const struct name KEY_TYPE_NAMES[] = {
    {"aes-128", SYMPHONY_KEY_AES_128},
    {"aes-192", SYMPHONY_KEY_AES_192},
    {"aes-256", SYMPHONY_KEY_AES_256},
    {"secret", SYMPHONY_KEY_SECRET},
    {NULL, 0},
};

const struct name USAGE_NAMES[] = {
    {"encrypt", SYMPHONY_ENCRYPT}, {"decrypt", SYMPHONY_DECRYPT}, {"mac", SYMPHONY_MAC},
    {"verify", SYMPHONY_VERIFY},   {"seal", SYMPHONY_SEAL},       {NULL, 0},
};

const struct name SBOX_NAMES[] = {
    {"auto", SYMPHONY_SBOX_AUTO},
    {"circuit", SYMPHONY_SBOX_CIRCUIT},
    {"lut16", SYMPHONY_SBOX_LUT16},
    {"lut256", SYMPHONY_SBOX_LUT256},
    {NULL, 0},
};

const struct mechanism MECHANISMS[] = {
    {SYMPHONY_AES_ECB, "ecb", AES_KEYS, CIPHER, .whole_blocks = true},
    {SYMPHONY_AES_CTR, "ctr", AES_KEYS, CIPHER, .iv_bytes = BLOCK_BYTES, .keystream = true},
    {0},
};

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

symphony_status mechanism_parse(const char *name, const struct mechanism **mechanism)
{
    char known[FAILURE_TEXT_BYTES] = "";

    for (*mechanism = MECHANISMS; (*mechanism)->name; (*mechanism)++) {
        if (strcasecmp((*mechanism)->name, name) == 0)
            return SYMPHONY_OK;
        append_item(known, sizeof known, (*mechanism)->name);
    }
    return fail(SYMPHONY_E_USAGE, "unknown mechanism '%s': use one of %s", name, known);
}

bool mechanism_takes(const struct mechanism *mechanism, symphony_key_type type)
{
    return (mechanism->key_types >> type & 1) != 0;
}

void counter_add(uint8_t counter[BLOCK_BYTES], uint64_t blocks)
{
    uint64_t halves[2];

    memcpy(halves, counter, sizeof halves);
    uint64_t low = be64toh(halves[1]) + blocks;
    halves[0] = htobe64(be64toh(halves[0]) + (low < blocks));
    halves[1] = htobe64(low);
    memcpy(counter, halves, sizeof halves);
}
