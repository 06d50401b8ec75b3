/* Inner products over GF(2^64) and GF(2^128). However long one is, it sends a single element. */
#ifndef MPCD_BINARY_DOT_H
#define MPCD_BINARY_DOT_H

#include "mpcd/binary/secret.h"

/* The value is the size of an element: a uint64_t, or a struct gf128. */
enum wide_field { GF64 = 8, GF128 = 16 };

/* Strings of elements, aligned to 8 bytes. A plain product is an inner product of length one. */
struct dot {
    struct secret x, y, result;
};

/* One round for all of them, and claimed. A result may overlap no operand. */
void dot_products(struct run *run, enum wide_field field, const struct dot *dots, size_t count);

#endif
