/* The tables of key types, mechanisms, usages and S-box protocols. All else maps onto these. */
#ifndef PROTO_CATALOG_H
#define PROTO_CATALOG_H

#include "proto/text.h"

/* What a key may do unless it is narrowed. */
#define ORDINARY_USAGES                                                                            \
    (SYMPHONY_ENCRYPT | SYMPHONY_DECRYPT | SYMPHONY_MAC | SYMPHONY_VERIFY | SYMPHONY_SEAL)

extern const struct name KEY_TYPE_NAMES[];
extern const struct name USAGE_NAMES[];
extern const struct name SBOX_NAMES[];

/* The length of every key of this type, or 0 if they vary. */
size_t key_type_bytes(symphony_key_type type);

struct mechanism {
    symphony_mechanism id;
    const char *name;
    uint32_t key_types; /* bit t is set if it takes keys of type t */
    uint32_t usages;
    size_t iv_bytes;
    bool whole_blocks; /* it works on whole blocks, so a message may need padding */
    bool keystream;    /* the daemons return a keystream, and the data stays with the client */
};

/* Ends with a NULL name. */
extern const struct mechanism MECHANISMS[];

/* NULL if there is none. */
const struct mechanism *mechanism_find(unsigned id);
symphony_status mechanism_parse(const char *name, const struct mechanism **mechanism);
bool mechanism_takes(const struct mechanism *mechanism, symphony_key_type type);

/* Adds `blocks` to a counter block, a big-endian number of 128 bits. */
void counter_add(uint8_t counter[BLOCK_BYTES], uint64_t blocks);

#endif
