#include "proto/edwards.h"

#include <string.h>

#define LIMBS 4
#define TOP_BIT ((uint64_t)1 << 63)

__extension__ typedef unsigned __int128 wide;

/* A number below 2^256 that stands for its residue modulo p = 2^255 - 19. Low limbs come first. */
struct residue {
    uint64_t limbs[LIMBS];
};

static const struct residue ONE = {{1}};
static const struct residue MINUS_ONE = {{-(uint64_t)20, UINT64_MAX, UINT64_MAX, ~TOP_BIT}};

/* Returns the carry. */
static uint64_t add_word(struct residue *sum, wide word)
{
    for (size_t i = 0; i < LIMBS; i++) {
        word += sum->limbs[i];
        sum->limbs[i] = (uint64_t)word;
        word >>= 64;
    }
    return (uint64_t)word;
}

/* a + factor * b. What overflows comes in again at the bottom, since 2^256 = 38 modulo p. */
static struct residue add_multiple(struct residue a, uint8_t factor, const uint64_t b[LIMBS])
{
    wide carry = 0;

    for (size_t i = 0; i < LIMBS; i++) {
        carry += a.limbs[i] + (wide)factor * b[i];
        a.limbs[i] = (uint64_t)carry;
        carry >>= 64;
    }
    while (carry > 0)
        carry = add_word(&a, 38 * carry);
    return a;
}

static struct residue multiply(struct residue a, struct residue b)
{
    uint64_t product[2 * LIMBS] = {0};

    for (size_t i = 0; i < LIMBS; i++) {
        wide carry = 0;

        for (size_t j = 0; j < LIMBS; j++) {
            carry += (wide)a.limbs[i] * b.limbs[j] + product[i + j];
            product[i + j] = (uint64_t)carry;
            carry >>= 64;
        }
        product[i + LIMBS] = (uint64_t)carry;
    }
    memcpy(a.limbs, product, sizeof a.limbs);
    return add_multiple(a, 38, product + LIMBS);
}

/* Raises to p - 2, which has 255 bits, all ones but for bits 2 and 4. */
static struct residue invert(struct residue a)
{
    struct residue power = a;

    for (int bit = 253; bit >= 0; bit--) {
        power = multiply(power, power);
        if (bit != 2 && bit != 4)
            power = multiply(power, a);
    }
    return power;
}

/* Subtracts p for as long as that leaves something. */
static struct residue reduce(struct residue a)
{
    for (;;) {
        struct residue less = a;

        if (!add_word(&less, 19) && !(less.limbs[LIMBS - 1] & TOP_BIT))
            return a;
        less.limbs[LIMBS - 1] ^= TOP_BIT;
        a = less;
    }
}

/* Keys are little-endian, as x86-64 is. */
void edwards_key(uint8_t key[PUBLIC_KEY_BYTES], const uint8_t identity[PUBLIC_KEY_BYTES])
{
    struct residue u;

    memcpy(u.limbs, identity, PUBLIC_KEY_BYTES);
    u.limbs[LIMBS - 1] &= ~TOP_BIT;

    struct residue y = reduce(
        multiply(add_multiple(u, 1, MINUS_ONE.limbs), invert(add_multiple(u, 1, ONE.limbs))));
    memcpy(key, y.limbs, PUBLIC_KEY_BYTES);
}
