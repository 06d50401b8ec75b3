/*
 * Jacobi's symbol (a / b) by the binary algorithm, in a time that depends on the numbers. Until
 * they fit in a word, its steps are taken on sketches of one word, and then applied many at once
 * (Pornin, "Optimized Binary GCD for Modular Inversion", 2020).
 *
 * A sketch may misjudge which number is larger, and so make one negative. Never both, though, and
 * so reciprocity holds for (a / |b|) as it does for positive numbers.
 */
#include <string.h>

#include "proto/field.h"

/* A sketch has a number's 32 lowest bits, and the last step needs three of them. */
#define LOW_BITS 32
#define HALVINGS (LOW_BITS - 3)

__extension__ typedef __int128 signed_double_limb;

/* The symbol sought is (a / b), negated if bit 1 of `flips` is set. b is odd. */
struct words {
    limb a, b, flips;
};

/* (2 / b) is -1 if bits 1 and 2 of b differ. */
static inline void halve(struct words *s, unsigned times)
{
    s->a >>= times;
    s->flips ^= 2 * (limb)times & (s->b ^ s->b >> 1);
}

/* From odd a and b to |a - b| and the lesser. Swapping them negates if both are 3 modulo 4. Returns
 * all ones if they were swapped: a branch on that could not be predicted. */
static inline limb subtract(struct words *s)
{
    limb swapped = -(limb)(s->a < s->b), difference = s->a - s->b;

    s->flips ^= swapped & s->a & s->b;
    s->b += difference & swapped;
    s->a = (difference ^ swapped) - swapped;
    return swapped;
}

/* f + 2^32 g, for signed f and g, stands for (f a + g b) / 2^HALVINGS of the numbers at the start.
 */
struct recipes {
    limb a, b;
};

static struct recipes take_steps(struct words *s)
{
    struct recipes of = {1, (limb)1 << 32};

    for (limb stop = (limb)1 << HALVINGS;;) {
        unsigned twos = (unsigned)__builtin_ctzll(s->a | stop);

        halve(s, twos);
        of.b <<= twos;
        stop >>= twos;
        if (stop == 1)
            return of;

        limb swapped = subtract(s), difference = of.a - of.b;
        of.b += difference & swapped;
        of.a = (difference ^ swapped) - swapped;
    }
}

/* Writes the magnitude of what a recipe stands for. Returns whether that is negative. */
static bool apply(limb *out, limb recipe, const limb *a, const limb *b, size_t n)
{
    int64_t f = (int32_t)recipe, g = (int64_t)(recipe - (limb)f) >> 32;
    signed_double_limb sum = (signed_double_limb)a[0] * f + (signed_double_limb)b[0] * g;

    for (size_t i = 0; i < n; i++) {
        limb low = (limb)sum;

        sum >>= 64;
        if (i + 1 < n)
            sum += (signed_double_limb)a[i + 1] * f + (signed_double_limb)b[i + 1] * g;
        out[i] = low >> HALVINGS | (limb)sum << (64 - HALVINGS);
    }
    for (size_t i = 0, carry = 1; i < n && sum < 0; i++)
        carry = __builtin_add_overflow(~out[i], carry, &out[i]);
    return sum < 0;
}

/* The 32 bits after the first `zeros` of n > 1 limbs, and then the lowest 32. */
static limb sketch(const limb *x, size_t n, unsigned zeros)
{
    limb high = x[n - 1] << zeros | x[n - 2] >> 1 >> (63 - zeros);

    return high >> LOW_BITS << LOW_BITS | (uint32_t)x[0];
}

/* Shortens a and b by HALVINGS bits or more between them. Returns the flips. */
static limb shorten(residue a, residue b, size_t n)
{
    unsigned zeros = (unsigned)__builtin_clzll(a[n - 1] | b[n - 1]);
    struct words s = {sketch(a, n, zeros), sketch(b, n, zeros)};
    struct recipes of = take_steps(&s);
    residue old_a;

    memcpy(old_a, a, sizeof old_a);
    bool a_was_negative = apply(a, of.a, old_a, b, n);
    apply(b, of.b, old_a, b, n);

    /* (-1 / b) is -1 if b is 3 modulo 4. */
    return a_was_negative ? s.flips ^ b[0] : s.flips;
}

int field_legendre_public(const struct prime_field *field, const limb *element)
{
    residue a = {0}, b = {0};
    limb flips = 0;

    if (field_is_zero(field, element))
        return 0;
    field_copy(field, a, element);
    field_copy(field, b, field->p);
    for (size_t n = field->limbs; n > 1; n--)
        while ((a[n - 1] | b[n - 1]) != 0)
            flips ^= shorten(a, b, n);

    struct words s = {a[0], b[0], flips};
    while (s.a != 0) {
        halve(&s, (unsigned)__builtin_ctzll(s.a));
        subtract(&s);
    }
    return s.flips & 2 ? -1 : 1;
}
