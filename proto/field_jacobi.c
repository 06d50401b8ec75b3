/* Jacobi's symbol by the binary algorithm, in a time that depends on the number. */
#include "proto/field_forms.h"

/* The symbol sought is (a / b), negated if bit 1 of `flips` is set. b is odd. */
struct symbol {
    residue a, b;
    limb flips;
};

/* Makes a nonzero `a` odd. (2 / b) is -1 if bits 1 and 2 of b differ, and 2^64 is a square. */
INLINE void remove_twos(struct symbol *s, size_t n)
{
    while (s->a[0] == 0) {
        copy_limbs(s->a, s->a + 1, n - 1);
        s->a[n - 1] = 0;
    }

    unsigned twos = (unsigned)__builtin_ctzll(s->a[0]);
    UNROLLED
    for (size_t i = 0; i + 1 < n; i++)
        s->a[i] = (limb)(((double_limb)s->a[i + 1] << 64 | s->a[i]) >> (twos & 63));
    s->a[n - 1] >>= twos;
    s->flips ^= 2 * twos & (s->b[0] ^ s->b[0] >> 1);
}

/* From odd a and b to |a - b| and the lesser. Swapping them negates if both are 3 modulo 4. It has
 * no branch, since none could be predicted. */
INLINE void subtract(struct symbol *s, size_t n)
{
    residue difference, opposite;

    copy_limbs(difference, s->a, n);
    copy_limbs(opposite, s->b, n);
    limb swaps = sub_limbs(difference, s->b, n);
    sub_limbs(opposite, s->a, n);

    s->flips ^= swaps & s->a[0] & s->b[0];
    UNROLLED
    for (size_t i = 0; i < n; i++) {
        s->b[i] ^= swaps & (s->a[i] ^ s->b[i]);
        s->a[i] = difference[i] ^ (swaps & (difference[i] ^ opposite[i]));
    }
}

INLINE bool is_zero(const limb *a, size_t n)
{
    limb any = 0;

    UNROLLED
    for (size_t i = 0; i < n; i++)
        any |= a[i];
    return any == 0;
}

/* Works on n limbs, until both numbers fit in `fewer` or a is zero. */
INLINE void shrink(struct symbol *s, size_t n, size_t fewer)
{
    while (!(is_zero(s->a + fewer, n - fewer) && is_zero(s->b + fewer, n - fewer)) &&
           !is_zero(s->a, n)) {
        remove_twos(s, n);
        subtract(s, n);
    }
}

int field_legendre_public(const struct prime_field *field, const limb *a)
{
    struct symbol s = {0};

    if (field_is_zero(field, a))
        return 0;
    BY_FORM(field, copy_limbs(s.a, a, f.n), copy_limbs(s.b, f.p, f.n));
    shrink(&s, FIELD_MAX_LIMBS, 4);
    shrink(&s, 4, 3);
    shrink(&s, 3, 2);
    shrink(&s, 2, 1);
    shrink(&s, 1, 0);
    return s.flips & 2 ? -1 : 1;
}
