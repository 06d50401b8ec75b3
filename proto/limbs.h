/*
 * The three carry chains that proto/field_forms.h is built on, for any processor. Each is inlined
 * for a constant n. mpcd/kernel/mulx/limbs.h has the same three in assembly.
 */
#ifndef PROTO_LIMBS_H
#define PROTO_LIMBS_H

#include "proto/field.h"

__extension__ typedef unsigned __int128 double_limb;

#define INLINE static inline __attribute__((always_inline))
#ifndef UNROLLED
#define UNROLLED _Pragma("GCC unroll 32")
#endif

/* Hides from the compiler that a mask has only two values, so that it cannot branch on it. */
INLINE limb opaque(limb mask)
{
    __asm__("" : "+r"(mask));
    return mask;
}

#ifndef OWN_CARRY_CHAINS

/* t += a. Returns all ones if that carries, and else zero. */
INLINE limb add_limbs(limb *t, const limb *a, size_t n)
{
    limb carry = 0;

    UNROLLED
    for (size_t i = 0; i < n; i++) {
        double_limb sum = (double_limb)t[i] + a[i] + carry;

        t[i] = (limb)sum;
        carry = (limb)(sum >> 64);
    }
    return opaque(-carry);
}

/* t -= a. Returns all ones if that borrows, and else zero. */
INLINE limb sub_limbs(limb *t, const limb *a, size_t n)
{
    limb borrow = 0;

    UNROLLED
    for (size_t i = 0; i < n; i++) {
        double_limb difference = (double_limb)t[i] - a[i] - borrow;

        t[i] = (limb)difference;
        borrow = (limb)(difference >> 64) & 1;
    }
    return opaque(-borrow);
}

/* t += a w + carry. Returns the word that comes after t's last. */
INLINE limb add_row(limb *t, const limb *a, limb w, limb carry, size_t n)
{
    UNROLLED
    for (size_t i = 0; i < n; i++) {
        double_limb sum = (double_limb)a[i] * w + t[i] + carry;

        t[i] = (limb)sum;
        carry = (limb)(sum >> 64);
    }
    return carry;
}

#endif
#endif
