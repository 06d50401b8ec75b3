/* The Legendre PRFs, MiMC and what is built on them, in the clear, beside a rig's keys. */
#ifndef TESTS_SUPPORT_PLAIN_PRFS_H
#define TESTS_SUPPORT_PLAIN_PRFS_H

#include "proto/record.h"
#include "tests/support/rig.h"

struct known_key {
    struct object object;
    const struct prf *prf;
    const struct prime_field *field;
    limb elements[SYMPHONY_MAX_PRF_KEY_BYTES / sizeof(limb)];
};

/* A random one. The caller frees it. */
struct known_key *import_random_key(struct rig *rig, symphony_key_type type, uint32_t usages);

/* The value of the chain over `length` elements, after the first `links` of them. */
void plain_chain(const struct known_key *key, const limb *elements, size_t length, size_t links,
                 limb *value);
void plain_prf(const struct known_key *key, struct span message, limb *value);

/* Makes the record of `count` elements, whose nonce is in place after the digest of the AAD. */
void plain_record(const struct known_key *key, const limb *elements, size_t count,
                  uint8_t *digest_and_record);

/* Messages of `length` elements each. */
struct errand *ask_chains(struct rig *rig, const struct known_key *key,
                          symphony_prf_protocol protocol, const limb *elements, size_t length,
                          size_t messages);

/* Encrypts the elements or, if there are none, decrypts. */
struct errand *ask_record(struct rig *rig, const struct object *key, const limb *elements,
                          size_t count, const uint8_t *digest_and_record);

/* The sum of the elements that begin at this byte of the three shares of an output. */
void sum_of_replies(const struct errand *errand, const struct prime_field *field, size_t at,
                    limb *sum);

#endif
