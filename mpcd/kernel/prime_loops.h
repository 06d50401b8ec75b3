/* The functions of prime.h. Each set includes this once, after its carry chains. */
#ifndef MPCD_KERNEL_PRIME_LOOPS_H
#define MPCD_KERNEL_PRIME_LOOPS_H

#include "mpcd/kernel/prime.h"
#include "proto/field_forms.h"

/* A sum of fewer than 2^48 products. The word that each row of a product ends with is summed apart,
 * so no carry has to run through the upper limbs until the end. */
struct sum {
    wide_number low;
    double_limb ends[FIELD_MAX_LIMBS];
};

INLINE void sum_begin(struct form f, struct sum *sum, const limb *first)
{
    copy_limbs(sum->low, first, f.n);
    UNROLLED
    for (size_t i = 0; i < f.n; i++)
        sum->ends[i] = sum->low[f.n + i] = 0;
}

/* Adds a b, for a b of so many words. */
INLINE void sum_add(struct form f, struct sum *sum, const limb *a, const limb *b, size_t words)
{
    UNROLLED
    for (size_t i = 0; i < words; i++)
        sum->ends[i] += add_row(sum->low + i, a, b[i], 0, f.n);
}

INLINE void sum_end(struct form f, limb *out, struct sum *sum)
{
    double_limb carry = 0;
    residue reduced;

    UNROLLED
    for (size_t i = 0; i < f.n; i++) {
        carry += sum->ends[i] + sum->low[f.n + i];
        sum->low[f.n + i] = (limb)carry;
        carry >>= 64;
    }
    sum->low[2 * f.n] = (limb)carry;
    reduce_wide(f, reduced, sum->low);
    copy_limbs(out, reduced, f.n);
}

static const residue ZERO = {0};

/* The limb at which the element after the one at `at` starts. */
INLINE size_t step_on(struct form f, struct cycle operand, size_t at)
{
    return at + f.n == operand.count * f.n ? 0 : at + f.n;
}

INLINE void from_random_loop(struct form f, limb *out, const uint8_t *bytes, size_t count)
{
    size_t step = f.field->random_bytes;

    for (size_t i = 0; i < count; i++)
        from_random(f, out + i * f.n, bytes + i * step);
}

INLINE void add_loop(struct form f, limb *out, const limb *a, struct cycle b, size_t count)
{
    for (size_t i = 0, j = 0; i < count * f.n; i += f.n, j = step_on(f, b, j))
        add_mod(f, out + i, a + i, b.elements + j);
}

INLINE void sub_loop(struct form f, limb *out, const limb *a, struct cycle b, size_t count)
{
    for (size_t i = 0, j = 0; i < count * f.n; i += f.n, j = step_on(f, b, j))
        sub_mod(f, out + i, a + i, b.elements + j);
}

INLINE void add_products_loop(struct form f, limb *out, struct cycle a, struct cycle b,
                              size_t count)
{
    for (size_t at = 0, i = 0, j = 0; at < count * f.n; at += f.n) {
        struct sum sum;

        sum_begin(f, &sum, out + at);
        sum_add(f, &sum, a.elements + i, b.elements + j, f.n);
        sum_end(f, out + at, &sum);
        i = step_on(f, a, i);
        j = step_on(f, b, j);
    }
}

INLINE void combine_loop(struct form f, limb *out, const limb *a, const limb *b, size_t terms,
                         size_t count)
{
    for (size_t j = 0; j < count; j++) {
        struct sum sum;

        sum_begin(f, &sum, ZERO);
        for (size_t i = 0; i < terms; i++, a += f.n)
            sum_add(f, &sum, a, b + i * f.n, f.n);
        sum_end(f, out + j * f.n, &sum);
    }
}

INLINE void add_local_dots_loop(struct form f, limb *out, const limb *const x[2],
                                const limb *const y[2], size_t terms, size_t count)
{
    const limb *x0 = x[0], *x1 = x[1], *y0 = y[0], *y1 = y[1];

    for (size_t j = 0, at = 0; j < count; j++) {
        struct sum sum;

        sum_begin(f, &sum, out + j * f.n);
        for (size_t i = 0; i < terms; i++, at += f.n) {
            residue both;

            add_mod(f, both, y0 + at, y1 + at);
            sum_add(f, &sum, x0 + at, both, f.n);
            sum_add(f, &sum, x1 + at, y0 + at, f.n);
        }
        sum_end(f, out + j * f.n, &sum);
    }
}

INLINE void weigh_rows_loop(struct form f, limb *a, const uint64_t *w, size_t terms, size_t count)
{
    for (size_t j = 0; j < count; j++)
        for (size_t i = 0; i < terms; i++, a += f.n)
            add_short_multiple(f, a, ZERO, w[j], a);
}

/* [w] = w [1]. */
INLINE void add_weighted_loop(struct form f, limb *out, const limb *a, const uint64_t *w,
                              size_t count)
{
    struct sum sum;
    residue reduced;

    sum_begin(f, &sum, ZERO);
    for (size_t j = 0; j < count; j++)
        sum_add(f, &sum, a + j * f.n, w + j, 1);
    sum_end(f, reduced, &sum);
    add_short_multiple(f, out, out, 1, reduced);
}

INLINE void add_multiple_loop(struct form f, limb *a, uint64_t w, const limb *b, size_t count)
{
    for (size_t i = 0; i < count * f.n; i += f.n)
        add_short_multiple(f, a + i, a + i, w, b + i);
}

static void from_random_bytes(const struct prime_field *field, limb *out, const uint8_t *bytes,
                              size_t count)
{
    BY_FORM(field, from_random_loop(f, out, bytes, count));
}

static void add(const struct prime_field *field, limb *out, const limb *a, struct cycle b,
                size_t count)
{
    BY_FORM(field, add_loop(f, out, a, b, count));
}

static void sub(const struct prime_field *field, limb *out, const limb *a, struct cycle b,
                size_t count)
{
    BY_FORM(field, sub_loop(f, out, a, b, count));
}

static void add_products(const struct prime_field *field, limb *out, struct cycle a, struct cycle b,
                         size_t count)
{
    BY_FORM(field, add_products_loop(f, out, a, b, count));
}

static void combine(const struct prime_field *field, limb *out, const limb *a, const limb *b,
                    size_t terms, size_t count)
{
    BY_FORM(field, combine_loop(f, out, a, b, terms, count));
}

static void add_local_dots(const struct prime_field *field, limb *out, const limb *const x[2],
                           const limb *const y[2], size_t terms, size_t count)
{
    /* Plain products are most of the work, and are compiled apart. */
    if (terms == 1) {
        BY_FORM(field, add_local_dots_loop(f, out, x, y, 1, count));
    } else {
        BY_FORM(field, add_local_dots_loop(f, out, x, y, terms, count));
    }
}

static void weigh_rows(const struct prime_field *field, limb *a, const uint64_t *w, size_t terms,
                       size_t count)
{
    BY_FORM(field, weigh_rows_loop(f, a, w, terms, count));
}

static void add_weighted(const struct prime_field *field, limb *sum, const limb *a,
                         const uint64_t *w, size_t count)
{
    BY_FORM(field, add_weighted_loop(f, sum, a, w, count));
}

static void add_multiple(const struct prime_field *field, limb *a, uint64_t w, const limb *b,
                         size_t count)
{
    BY_FORM(field, add_multiple_loop(f, a, w, b, count));
}

#define PRIME_KERNEL_SET(set_name)                                                                 \
    {                                                                                              \
        .name = (set_name), .from_random = from_random_bytes, .add = add, .sub = sub,              \
        .add_products = add_products, .combine = combine, .add_local_dots = add_local_dots,        \
        .weigh_rows = weigh_rows, .add_weighted = add_weighted, .add_multiple = add_multiple,      \
    }

#endif
