/* A key of known value, and one block under it: the simplest use of a rig that can be checked. */
#ifndef TESTS_SUPPORT_BLOCK_H
#define TESTS_SUPPORT_BLOCK_H

#include "tests/support/rig.h"

extern const uint8_t KNOWN_KEY[BLOCK_BYTES], KNOWN_BLOCK[BLOCK_BYTES];

/* Each serves a batch of that one request. */
struct errand *import_known(struct rig *rig, const char *name, uint32_t flags);
struct errand *encrypt_block(struct rig *rig, const struct object *key);

/* Compares the block with OpenSSL's. */
void assert_serves(struct rig *rig, const struct object *key);

void assert_no_alarms(struct rig *rig);

#endif
