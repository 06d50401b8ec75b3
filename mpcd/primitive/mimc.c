/*
 * MiMC (Albrecht, Grassi, Rechberger, Roy and Tiessen, 2016), in the two protocols of Grassi and
 * others. For i from 0 to r - 1,
 *
 *     x = (x + k + c_i)^3,
 *
 * and the result is x + k. The rounds work in place, on one element for each message.
 */
#include <string.h>

#include "mpcd/prime/open.h"
#include "mpcd/prime/products.h"
#include "mpcd/primitive/links.h"

/* c_0 is 0, and c_i is the SHA-512 of "symphony TYPE" and the byte i, modulo p. */
static struct public_vector round_constants(struct run *run, const struct prf *prf)
{
    static const char prefix[] = "symphony ";
    const char *type = key_type_name(prf->type);
    struct public_vector c = public_new(run, prf_field(prf), prf->size);
    crypto_hash_sha512_state label;

    crypto_hash_sha512_init(&label);
    crypto_hash_sha512_update(&label, (const uint8_t *)prefix, strlen(prefix));
    crypto_hash_sha512_update(&label, (const uint8_t *)type, strlen(type));
    field_set(c.field, public_at(c, 0), 0);
    for (size_t i = 1; i < c.count; i++) {
        crypto_hash_sha512_state hash = label;
        uint8_t digest[crypto_hash_sha512_BYTES];

        crypto_hash_sha512_update(&hash, &(uint8_t){(uint8_t)i}, 1);
        crypto_hash_sha512_final(&hash, digest);
        field_reduce(c.field, public_at(c, i), digest, sizeof digest);
    }
    return c;
}

/* The protocol `basic`: 2r rounds. */
static void by_squaring(struct run *run, struct prime_vector x, struct prime_vector k,
                        struct public_vector c)
{
    for (size_t i = 0; i < c.count; i++) {
        struct scope scope = scope_enter(run);

        prime_add_to(run, x, k);
        prime_add_public_to(run, x, public_part(c, i, 1));
        prime_copy(x, prime_mul_twice(run, x, x).twice);
        scope_leave(run, scope);
    }
}

/*
 * The protocol `cube`: r + 2 rounds. The powers of a random m are made beforehand. Then y = x - m
 * is opened, and the rest is local:
 *
 *     x^3 = ((y + 3m) y + 3m^2) y + m^3.
 *
 * Each m hides one opening (rule F7), so these need not wait for the check (rule F2).
 */
static void by_masked_cubes(struct run *run, struct prime_vector x, struct prime_vector k,
                            struct public_vector c)
{
    struct public_vector three = public_number(run, x.field, 3);
    struct prime_masks m = prime_masks(run, x.field, c.count * x.count);
    struct two_products powers = prime_mul_twice(run, m.all, m.all);
    struct prime_vector squares = powers.once, cubes = powers.twice;

    for (size_t i = 0; i < c.count; i++) {
        struct scope scope = scope_enter(run);
        struct prime_vector inner = prime_scale(run, prime_part(m.all, m.used, x.count), three);
        struct prime_vector outer = prime_scale(run, prime_part(squares, m.used, x.count), three);
        struct prime_vector cube = prime_part(cubes, m.used, x.count);

        prime_add_to(run, x, k);
        prime_add_public_to(run, x, public_part(c, i, 1));

        struct public_vector y = prime_open_masked(run, x, &m);
        prime_add_public_to(run, inner, y);
        prime_add_scaled_to(run, outer, inner, y);
        prime_copy(x, cube);
        prime_add_scaled_to(run, x, outer, y);
        scope_leave(run, scope);
    }
}

struct prime_vector mimc_link(struct run *run, const struct links *links)
{
    struct prime_vector x = prime_add(run, links->c, links->x), k = links->keys;
    struct public_vector c = round_constants(run, links->prf);

    if (links->protocol == SYMPHONY_PROTOCOL_CUBE)
        by_masked_cubes(run, x, k, c);
    else
        by_squaring(run, x, k, c);
    prime_add_to(run, x, k);
    return x;
}
