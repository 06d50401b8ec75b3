/* Secret-shared byte strings: the form in which keys, inputs and outputs enter and leave a run. */
#ifndef MPCD_BINARY_SECRET_H
#define MPCD_BINARY_SECRET_H

#include "mpcd/binary/xor.h"

/* A view of both shares, in memory that need not be aligned. All zeros is the empty string. */
struct secret {
    uint8_t *share[SIDES];
    size_t length;
};

static inline struct secret secret_part(struct secret x, size_t start, size_t length)
{
    require(start <= x.length && length <= x.length - start);
    if (start == 0)
        return (struct secret){{x.share[0], x.share[1]}, length};
    return (struct secret){{x.share[0] + start, x.share[1] + start}, length};
}

static inline struct secret secret_after(struct secret x, size_t start)
{
    return secret_part(x, start, x.length - start);
}

/* Takes `length` bytes off the front of a view. */
static inline struct secret secret_take(struct secret *from, size_t length)
{
    struct secret front = secret_part(*from, 0, length);

    *from = secret_after(*from, length);
    return front;
}

struct secret secret_zeros(struct run *run, size_t length);
struct secret secret_clone(struct run *run, struct secret x);
struct secret secret_join(struct run *run, struct secret x, struct secret y);
struct secret secret_of_public(struct run *run, const void *bytes, size_t length);

/* Uniform and known to no party, with no message: each share comes from its holders' PRG. */
struct secret secret_random(struct run *run, size_t length);

/* One round. Party `owner` shares `value`; the others pass NULL. */
struct secret secret_input(struct run *run, unsigned owner, const uint8_t *value, size_t length);

/* These work on the start of `to`, for the length of their other argument. */
void secret_copy(struct secret to, struct secret from);
void secret_add(struct secret to, struct secret x);
void secret_add_public(const struct run *run, struct secret to, const void *bytes, size_t length);

void secret_wipe(struct secret x);

/* One round, allowed only after verify() has passed (rules 3 and 8). Zeros on failure. */
uint8_t *output(struct run *run, struct secret x);

#endif
