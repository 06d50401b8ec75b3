#include "mpcd/abb/gates.h"

#include "mpcd/abb/planes.h"

static struct shared as_plane(struct abb *abb, struct secret x)
{
    struct shared plane = shared_new(abb, 1, x.length);

    secret_copy(plane_of(plane, 0), x);
    return plane;
}

struct secret and_bits(struct abb *abb, struct secret x, struct secret y)
{
    return plane_of(mul(abb, GF2, as_plane(abb, x), as_plane(abb, y)), 0);
}

/* x OR y = x + y + x y. */
static struct secret or_bits(struct abb *abb, struct secret x, struct secret y)
{
    struct secret z = and_bits(abb, x, y);

    secret_add(z, x);
    secret_add(z, y);
    return z;
}

/* Every byte shifted down by `shift`, and masked. */
static struct secret select_bits(struct abb *abb, struct secret x, unsigned shift, uint8_t mask)
{
    struct secret y = secret_zeros(abb, x.length);

    for (unsigned side = 0; side < SIDES; side++)
        for (size_t i = 0; i < x.length; i++)
            y.share[side][i] = x.share[side][i] >> shift & mask;
    return y;
}

struct secret is_zero(struct abb *abb, const struct secret *strings, size_t count)
{
    size_t length = 1;

    for (size_t i = 0; i < count; i++)
        while (length < strings[i].length)
            length *= 2;

    /* Byte j of every string comes before byte j + 1 of any, so that halves line up. */
    struct secret any = secret_zeros(abb, length * count);
    for (unsigned side = 0; side < SIDES; side++)
        for (size_t i = 0; i < count; i++)
            for (size_t j = 0; j < strings[i].length; j++)
                any.share[side][j * count + i] = strings[i].share[side][j];

    while (any.length > count)
        any = or_bits(abb, secret_part(any, 0, any.length / 2), secret_after(any, any.length / 2));
    for (unsigned bits = 4; bits > 0; bits /= 2)
        any = or_bits(abb, any, select_bits(abb, any, bits, 0xff));

    struct secret none = select_bits(abb, any, 0, 1);
    for (size_t i = 0; i < count; i++)
        secret_add_public(abb, secret_after(none, i), (const uint8_t[]){1}, 1);
    return none;
}
