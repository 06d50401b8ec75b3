/* The tables of key types, mechanisms, usages and S-box protocols. All else maps onto these. */
#ifndef PROTO_CATALOG_H
#define PROTO_CATALOG_H

#include "proto/text.h"

/* What a key may do unless it is narrowed, and the purposes that it must be given by name. */
#define ORDINARY_USAGES                                                                            \
    ((uint32_t)(SYMPHONY_ENCRYPT | SYMPHONY_DECRYPT | SYMPHONY_MAC | SYMPHONY_VERIFY |             \
                SYMPHONY_SEAL))
#define WRAP_USAGES ((uint32_t)(SYMPHONY_WRAP | SYMPHONY_UNWRAP))
#define PURPOSES (SYMPHONY_DERIVE | WRAP_USAGES)

extern const struct name KEY_TYPE_NAMES[];
extern const struct name USAGE_NAMES[];
extern const struct name ORIGIN_NAMES[];
extern const struct name SBOX_NAMES[];

/* Also for data, which is no key and so not in the table. */
const char *key_type_name(symphony_key_type type);

/* The length of every key of this type, or 0 if they vary. */
size_t key_type_bytes(symphony_key_type type);

enum hash_core { CORE_SHA1, CORE_SHA256, CORE_SHA512, CORE_KECCAK };

#define MAX_STATE_BYTES 200

struct hash {
    enum hash_core core;
    size_t block_bytes, digest_bytes, state_bytes;
    uint8_t suffix;      /* the byte that begins the padding */
    size_t cost, rounds; /* of one block; see struct layout */
};

/* Mechanisms of one family are evaluated by the same code. */
enum family {
    FAMILY_MODE,
    FAMILY_GCM,
    FAMILY_CMAC,
    FAMILY_HASH,
    FAMILY_HMAC,
    FAMILY_KMAC,
    FAMILY_SEAL,
    FAMILY_TWEAKED_WRAP,
    FAMILY_SAVED_STATE, /* has no mechanism: it saves and restores the state of any MAC */
    FAMILY_KDF,
    FAMILY_KEY_WRAP,
};

struct mechanism {
    symphony_mechanism id;
    const char *name;
    enum family family;
    uint32_t key_types; /* bit t is set if it takes keys of type t */
    uint32_t usages;
    const struct hash *hash;
    size_t iv_bytes; /* GCM and GMAC take other lengths too */
    size_t tag_bytes, least_tag_bytes, most_tag_bytes;
    bool whole_blocks; /* it works on whole blocks, so a message may need padding */
};

/* Ends with a NULL name. */
extern const struct mechanism MECHANISMS[];

/* NULL if there is none. */
const struct mechanism *mechanism_find(unsigned id);

/* Finds a name among the mechanisms that have one of `usages`. The error lists those. */
symphony_status mechanism_parse(const char *name, uint32_t usages,
                                const struct mechanism **mechanism);
bool mechanism_takes(const struct mechanism *mechanism, symphony_key_type type);
size_t mechanism_longest_tag(const struct mechanism *mechanism, symphony_usage usage);

/* Each says why the mechanism does not take this, if it does not. `key` is a phrase for the key. */
symphony_status mechanism_check_type(const struct mechanism *mechanism, const char *key,
                                     symphony_key_type type);
symphony_status mechanism_check_iv(const struct mechanism *mechanism, size_t bytes);
symphony_status mechanism_check_tag(const struct mechanism *mechanism, symphony_usage usage,
                                    uint64_t bytes);

/* The size of the blocks that a hash or MAC absorbs. */
static inline size_t mechanism_block(const struct mechanism *mechanism)
{
    return mechanism->hash ? mechanism->hash->block_bytes : BLOCK_BYTES;
}

/* The size of a hash's or MAC's chaining state. */
static inline size_t mechanism_state(const struct mechanism *mechanism)
{
    return mechanism->hash ? mechanism->hash->state_bytes : BLOCK_BYTES;
}

#endif
