#include "mpcd/binary/one_hot.h"

#include <string.h>

#include "mpcd/binary/claim.h"
#include "mpcd/binary/rounds.h"

/* Widths, in bytes of 8 vectors. A small need makes more than it uses, so that lone blocks seldom
 * pay for the two rounds. */
#define POOL_CAPACITY ((size_t)128 << 10)
#define LEAST_FILL ((size_t)8 << 10)
#define ENTRIES 16

/* Left: r0, r1, r0 r1, r3. Right: r2, r3, r2 r3, r1. */
static const struct shape ONE_HOT_SHAPE = {
    .left = 4,
    .right = 4,
    .covers = 11,
    .products = {{GF2, 0, 3},
                 {GF2, 3, 0},
                 {GF2, 0, 0},
                 {GF2, 1, 0},
                 {GF2, 2, 0},
                 {GF2, 0, 1},
                 {GF2, 1, 1},
                 {GF2, 2, 1},
                 {GF2, 0, 2},
                 {GF2, 1, 2},
                 {GF2, 2, 2}},
};

/* Entry j is the product of r_i or 1 + r_i by the bits of j: the sum of the monomials above j. */
static const struct linear_map VECTOR_OF_MONOMIALS = {
    16,
    16,
    {0xffff, 0xaaaa, 0xcccc, 0x8888, 0xf0f0, 0xa0a0, 0xc0c0, 0x8080, 0xff00, 0xaa00, 0xcc00, 0x8800,
     0xf000, 0xa000, 0xc000, 0x8000}};

static const struct linear_map INDEX_OF_VECTOR = {16, 4, {0xaaaa, 0xcccc, 0xf0f0, 0xff00}};

/* Two rounds: all products of four random bits, first within each pair and then across. */
static struct shared make_vectors(struct run *run, size_t width)
{
    struct shared even = shared_random(run, 2, width); /* r0, r2 */
    struct shared odd = shared_random(run, 2, width);  /* r1, r3 */
    struct shared pairs = reshare(run, local_mul(run, GF2, even, odd));

    struct shared low =
        shared_join(run, PLANES(part(even, 0, 1), part(odd, 0, 1), part(pairs, 0, 1)));
    struct shared high =
        shared_join(run, PLANES(part(even, 1, 1), part(odd, 1, 1), part(pairs, 1, 1)));
    struct shared across = reshare(run, local_tensor(run, GF2, high, low));
    claim(run, &ONE_HOT_SHAPE, PLANES(low, part(odd, 1, 1), high, part(odd, 0, 1), pairs, across));

    struct shared one = shared_zeros(run, 1, width);
    add_constant(run, one, 1);
    struct shared monomials =
        shared_join(run, PLANES(one, low, part(high, 0, 1), part(across, 0, 3), part(high, 1, 1),
                                part(across, 3, 3), part(high, 2, 1), part(across, 6, 3)));
    return linear(run, &VECTOR_OF_MONOMIALS, monomials);
}

/* `width` bytes of one plane of the pool, from where the vectors in it end. */
static struct secret pool_end(struct pool *pool, size_t entry, size_t width)
{
    size_t side_bytes = ENTRIES * POOL_CAPACITY;

    if (pool->planes.used == 0)
        arena_take(&pool->planes, SIDES * side_bytes);

    struct shared all = {
        {pool->planes.base, pool->planes.base + side_bytes}, ENTRIES, POOL_CAPACITY};
    return secret_part(plane_of(all, entry), pool->width, width);
}

void pool_fill(struct run *run, size_t width)
{
    struct pool *pool = &binary_of(run)->pool;

    if (pool->width >= min_size(width, POOL_CAPACITY))
        return;

    size_t more = min_size(max_size(width - pool->width, LEAST_FILL), POOL_CAPACITY - pool->width);
    struct scope scope = scope_enter(run);
    struct shared vectors = make_vectors(run, more);

    for (size_t entry = 0; entry < ENTRIES; entry++)
        secret_copy(pool_end(pool, entry, more), plane_of(vectors, entry));
    pool->width += more;
    memcpy(pool->run, run->id, ID_BYTES);
    scope_leave(run, scope);
}

struct one_hot_16 one_hot_16(struct run *run, size_t width)
{
    struct shared vector = shared_new(run, ENTRIES, width);

    pool_fill(run, width);
    require(binary_of(run)->pool.width >= width);
    binary_of(run)->pool.width -= width;
    for (size_t entry = 0; entry < ENTRIES; entry++) {
        struct secret taken = pool_end(&binary_of(run)->pool, entry, width);

        secret_copy(plane_of(vector, entry), taken);
        secret_wipe(taken);
    }
    return (struct one_hot_16){linear(run, &INDEX_OF_VECTOR, vector), vector};
}

struct one_hot_256 one_hot_256(struct run *run, size_t width)
{
    struct one_hot_16 low = one_hot_16(run, width);
    struct one_hot_16 high = one_hot_16(run, width);

    return (struct one_hot_256){shared_join(run, PLANES(low.index, high.index)), low, high};
}

/* Turns the vector of the index into that of c + index, which is the vector of the input. */
static void shift(const struct run *run, struct shared vector, const uint8_t *c)
{
    for (unsigned side = 0; side < SIDES; side++)
        run->kernel->shift_one_hot(vector.share[side], c, stride_of(vector.width));
}

struct shared lookup_16(struct run *run, const struct linear_map *table, struct one_hot_16 hot,
                        struct clear c)
{
    shift(run, hot.vector, c.bits);
    return linear(run, table, hot.vector);
}

struct additive lookup_256(struct run *run, const struct byte_table *table, struct one_hot_256 hot,
                           struct clear c)
{
    struct shared low = hot.low.vector, high = hot.high.vector;
    struct additive result = additive_new(run, 8, c.width);

    shift(run, low, c.bits);
    shift(run, high, c.bits + 4 * stride_of(c.width));
    run->kernel->local_lookup(result.share, (const uint8_t *[]){high.share[0], high.share[1]},
                              (const uint8_t *[]){low.share[0], low.share[1]}, table,
                              stride_of(c.width));
    return result;
}
