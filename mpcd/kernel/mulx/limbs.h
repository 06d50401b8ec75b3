/*
 * The carry chains of proto/limbs.h for 2, 4 and 6 limbs, in assembly: compilers keep a carry in
 * the flags badly, and never two at once.
 */
#ifndef MPCD_KERNEL_MULX_LIMBS_H
#define MPCD_KERNEL_MULX_LIMBS_H

#define OWN_CARRY_CHAINS
#include "proto/limbs.h"

/* clang-format off */
#define T(i) [t##i] "+&r"(t[i])
#define A(i) [a##i] "rm"(a[i])
#define LINK(op, i) op " %[a" #i "], %[t" #i "]\n\t"

/* `first` on the lowest limb and `next` on the others. Then the carry is spread over `mask`. */
#define CHAIN(first, next)                                                                         \
    if (n == 2)                                                                                    \
        __asm__(LINK(first, 0) LINK(next, 1) "sbb %[mask], %[mask]"                                \
                : T(0), T(1), [mask] "=r"(mask) : A(0), A(1) : "cc");                              \
    else if (n == 4)                                                                               \
        __asm__(LINK(first, 0) LINK(next, 1) LINK(next, 2) LINK(next, 3) "sbb %[mask], %[mask]"    \
                : T(0), T(1), T(2), T(3), [mask] "=r"(mask) : A(0), A(1), A(2), A(3) : "cc");      \
    else                                                                                           \
        __asm__(LINK(first, 0) LINK(next, 1) LINK(next, 2) LINK(next, 3) LINK(next, 4)             \
                LINK(next, 5) "sbb %[mask], %[mask]"                                               \
                : T(0), T(1), T(2), T(3), T(4), T(5), [mask] "=r"(mask)                            \
                : A(0), A(1), A(2), A(3), A(4), A(5) : "cc")

/* Limb i gains the high word of the product before, by the flag CF, and its own low word by OF. */
#define ROW_BEGIN "xor %k[low], %k[low]\n\t"
#define ROW_LINK(i)                                                                                \
    "adcx %[high], %[t" #i "]\n\t"                                                                 \
    "mulx %[a" #i "], %[low], %[high]\n\t"                                                         \
    "adox %[low], %[t" #i "]\n\t"
#define ROW_END                                                                                    \
    "mov $0, %k[low]\n\t"                                                                          \
    "adcx %[low], %[high]\n\t"                                                                     \
    "adox %[low], %[high]"

INLINE limb add_row_of_2(limb *t, const limb *a, limb w, limb carry)
{
    limb low;

    __asm__(ROW_BEGIN ROW_LINK(0) ROW_LINK(1) ROW_END
            : T(0), T(1), [high] "+&r"(carry), [low] "=&r"(low) : A(0), A(1), "d"(w) : "cc");
    return carry;
}

INLINE limb add_row_of_4(limb *t, const limb *a, limb w, limb carry)
{
    limb low;

    __asm__(ROW_BEGIN ROW_LINK(0) ROW_LINK(1) ROW_LINK(2) ROW_LINK(3) ROW_END
            : T(0), T(1), T(2), T(3), [high] "+&r"(carry), [low] "=&r"(low)
            : A(0), A(1), A(2), A(3), "d"(w) : "cc");
    return carry;
}
/* clang-format on */

INLINE limb add_limbs(limb *t, const limb *a, size_t n)
{
    limb mask;

    CHAIN("add", "adc");
    return mask;
}

INLINE limb sub_limbs(limb *t, const limb *a, size_t n)
{
    limb mask;

    CHAIN("sub", "sbb");
    return mask;
}

INLINE limb add_row(limb *t, const limb *a, limb w, limb carry, size_t n)
{
    if (n >= 4)
        carry = add_row_of_4(t, a, w, carry);
    return n == 4 ? carry : add_row_of_2(t + n - 2, a + n - 2, w, carry);
}

#endif
