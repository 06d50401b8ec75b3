/* Elements of prime fields for tests, and OpenSSL's big integers to hold them against. */
#ifndef TESTS_SUPPORT_NUMBERS_H
#define TESTS_SUPPORT_NUMBERS_H

#include <openssl/bn.h>

#include "mpcd/prime/vector.h"
#include "tests/support/test.h"

/* These results are borrowed: each lasts until 64 more have been made. */
BIGNUM *big_new(void);
BIGNUM *big_of_bytes(const void *little_endian, size_t length);
BIGNUM *big_of(const struct prime_field *field, const limb *a);
BIGNUM *big_sum(const BIGNUM *a, const BIGNUM *b);
BIGNUM *big_difference(const BIGNUM *a, const BIGNUM *b);
BIGNUM *big_product(const BIGNUM *a, const BIGNUM *b);
BIGNUM *big_power_of_two(size_t exponent);
BN_CTX *big_context(void);

/* Whether `a` is exactly the least residue of `number`. */
bool is_residue_of(const struct prime_field *field, const limb *a, const BIGNUM *number);

/* An element that is apt to carry: each limb is near 0, 2^63, 2^64 or p's own, or is random. */
void awkward_element(const struct prime_field *field, limb *out);

/* 0, 1, p - 1, and then awkward ones. The caller frees them. */
limb *awkward_elements(const struct prime_field *field, size_t count);

/* One round. This party's shares of elements that all three are given. */
struct prime_vector shares_of(struct run *run, const struct prime_field *field, const limb *values,
                              size_t count);

#endif
