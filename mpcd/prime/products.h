/*
 * Products of shared elements. Each is claimed, and there is no other way to multiply (rule F1).
 * Each call ends with verify_when_due().
 */
#ifndef MPCD_PRIME_PRODUCTS_H
#define MPCD_PRIME_PRODUCTS_H

#include "mpcd/prime/vector.h"

/* One round. Element by element, with y repeated if it is shorter. */
struct prime_vector prime_mul(struct run *run, struct prime_vector x, struct prime_vector y);

/* One round. Likewise, and each `terms` products in a row are summed. Only the sums are sent. */
struct prime_vector prime_dot(struct run *run, struct prime_vector x, struct prime_vector y,
                              size_t terms);

struct prime_product {
    struct prime_vector x, y;
    size_t terms; /* 1 for plain products */
    struct prime_vector result;
};

/* One round for all of them, which are of one field. Sets each `result` as prime_dot() would. */
void prime_products(struct run *run, struct prime_product *products, size_t count);

struct two_products {
    struct prime_vector once, twice;
};

/* Two rounds. x y and x y^2. They share the factor y, so the check takes them as one entry. */
struct two_products prime_mul_twice(struct run *run, struct prime_vector x, struct prime_vector y);

/* One round. [s^2] for a random s. */
struct prime_vector prime_random_square(struct run *run, const struct prime_field *field,
                                        size_t count);

#endif
