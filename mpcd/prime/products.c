#include "mpcd/prime/products.h"

#include "mpcd/prime/shares.h"
#include "mpcd/prime/tape.h"

static size_t results_of(const struct prime_product *product)
{
    require(product->terms > 0 && product->x.count % product->terms == 0);
    return product->x.count / product->terms;
}

/* Copies a factor to the end of a track, repeated up to `count` elements. */
static struct prime_vector record(const struct prime_tape *tape, struct track *track,
                                  struct prime_vector factor, size_t count)
{
    struct prime_vector copy = tape_extend(tape, track, count);

    prime_copy(copy, factor);
    return copy;
}

/* The factors are multiplied where they lie on the tape, so no product goes without its claim. */
void prime_products(struct run *run, struct prime_product *products, size_t count)
{
    size_t total = 0, done = 0;

    require(count > 0);
    for (size_t i = 0; i < count; i++)
        total += results_of(&products[i]);

    struct prime_tape *tape = tape_for(run, products->x.field);
    struct summands summands = zero_summands(run, tape->field, total);
    for (const struct prime_product *p = products; p < products + count; done += results_of(p++)) {
        struct prime_vector x = record(tape, &tape->x, p->x, p->x.count);
        struct prime_vector y = record(tape, &tape->y, p->y, p->x.count);

        add_local_dots(run, summands, done, x, y, p->terms);
        tape_add_stretch(tape, (struct stretch){results_of(p), p->terms});
    }

    struct prime_vector z = reshare_summands(run, STEP_RESHARE, summands);
    record(tape, &tape->z, z, total);
    done = 0;
    for (struct prime_product *p = products; p < products + count; done += results_of(p++))
        p->result = prime_part(z, done, results_of(p));
    verify_when_due(run);
}

struct prime_vector prime_dot(struct run *run, struct prime_vector x, struct prime_vector y,
                              size_t terms)
{
    struct prime_product product = {x, y, terms};

    prime_products(run, &product, 1);
    return product.result;
}

struct prime_vector prime_mul(struct run *run, struct prime_vector x, struct prime_vector y)
{
    return prime_dot(run, x, y, 1);
}

/* One round. The product goes on the track. */
static struct prime_vector multiply_onto(struct run *run, const struct prime_tape *tape,
                                         struct track *track, struct prime_vector x,
                                         struct prime_vector y)
{
    struct summands summands = zero_summands(run, tape->field, x.count);

    add_local_dots(run, summands, 0, x, y, 1);

    struct prime_vector product = reshare_summands(run, STEP_RESHARE, summands);
    record(tape, track, product, product.count);
    return product;
}

struct two_products prime_mul_twice(struct run *run, struct prime_vector x, struct prime_vector y)
{
    struct prime_tape *tape = tape_for(run, x.field);
    struct prime_vector first = record(tape, &tape->first, x, x.count);
    struct prime_vector factor = record(tape, &tape->y, y, x.count);
    struct two_products products;

    products.once = multiply_onto(run, tape, &tape->x, first, factor);
    products.twice = multiply_onto(run, tape, &tape->z, products.once, factor);
    tape_add_stretch(tape, (struct stretch){x.count, 1, .twice = true});
    verify_when_due(run);
    return products;
}

struct prime_vector prime_random_square(struct run *run, const struct prime_field *field,
                                        size_t count)
{
    struct prime_vector s = prime_random(run, field, count);

    return prime_mul(run, s, s);
}
