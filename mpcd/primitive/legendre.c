/*
 * The Legendre PRFs. L(a) is 1 for a nonzero square, and else 0. Each function makes a row of
 * arguments a_i for a link, and its value is the sum of 2^i L(a_i), modulo p.
 *
 * Every argument gets an s and a b of its own: two values under one mask would show the ratio of
 * their arguments, and so the key (rule F7).
 */
#include "mpcd/prime/convert.h"
#include "mpcd/prime/open.h"
#include "mpcd/prime/products.h"
#include "mpcd/primitive/links.h"

/* The protocol `open`: two rounds. s^2 a has the symbol of a, and shows nothing else. */
static struct prime_vector blind(struct run *run, struct prime_vector a)
{
    return prime_mul_twice(run, a, prime_random(run, a.field, a.count)).twice;
}

/* Three rounds. u = s^2 g a, where g = alpha + (1 - alpha) b is a square if the bit b is 1. */
static struct prime_vector blind_and_flip(struct run *run, struct prime_vector a,
                                          struct prime_vector b)
{
    int alpha = a.field->non_square;
    struct prime_vector g = prime_scale(run, b, public_number(run, a.field, 1 - alpha));

    prime_add_public_to(run, g, public_number(run, a.field, alpha));
    return blind(run, prime_mul(run, g, a));
}

/* The protocol `shared`, which is Figure 7: six rounds and a check. Unless a is zero, u is
 * uniform. L(a) is b if u is a square, 1 - b if it is none, and 0 if u is zero. */
static struct prime_vector shared_symbols(struct run *run, struct prime_vector a)
{
    struct prime_vector b = prime_random_bits(run, a.field, a.count);
    struct prime_vector blinded = blind_and_flip(run, a, b);

    verify(run); /* rule F2 */
    struct public_vector u = prime_open(run, blinded);
    struct public_vector factor = public_new(run, a.field, a.count);
    struct public_vector offset = public_new(run, a.field, a.count);
    for (size_t i = 0; i < a.count; i++) {
        int symbol = field_legendre_public(a.field, public_at(u, i));

        field_set(a.field, public_at(factor, i), symbol);
        field_set(a.field, public_at(offset, i), symbol < 0);
    }

    struct prime_vector symbols = prime_scale(run, b, factor);
    prime_add_public_to(run, symbols, offset);
    return symbols;
}

static struct prime_vector value_of(struct run *run, const struct links *links,
                                    struct prime_vector a)
{
    if (links->protocol == SYMPHONY_PROTOCOL_OPEN)
        return blind(run, a);
    return prime_number_of_bits(run, shared_symbols(run, a), links->prf->size);
}

/* a = x + k. There is no chain, since a message is one element. */
struct prime_vector legendre_bit_link(struct run *run, const struct links *links)
{
    return value_of(run, links, prime_add(run, links->x, links->keys));
}

/* a_i = c + x + k_i. */
struct prime_vector legendre_link(struct run *run, const struct links *links)
{
    struct prime_vector sum = prime_add(run, links->c, links->x);
    struct prime_vector a = prime_stretch(run, sum, links->prf->size);

    prime_add_to(run, a, links->keys);
    return value_of(run, links, a);
}

/* a_i = c + k_2i x + 2 k_(2i+1), which takes one more round. The 2 counts the inputs, c and x. */
struct prime_vector legendre2_link(struct run *run, const struct links *links)
{
    size_t size = links->prf->size, count = links->x.count * size;
    struct prime_vector slopes = prime_every(run, links->keys, 0, 2, count);
    struct prime_vector shifts = prime_every(run, links->keys, 1, 2, count);
    struct prime_vector a = prime_mul(run, slopes, prime_stretch(run, links->x, size));

    prime_add_to(run, a, prime_stretch(run, links->c, size));
    prime_add_to(run, a, shifts);
    prime_add_to(run, a, shifts);
    return value_of(run, links, a);
}
