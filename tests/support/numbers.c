#include "tests/support/numbers.h"

#include <stdlib.h>

#include "mpcd/prime/shares.h"

#define BORROWED 64

BIGNUM *big_new(void)
{
    static BIGNUM *pool[BORROWED];
    static size_t made;
    BIGNUM **number = &pool[made++ % BORROWED];

    if (!*number)
        require((*number = BN_new()) != NULL);
    BN_zero(*number);
    return *number;
}

BN_CTX *big_context(void)
{
    static BN_CTX *context;

    if (!context)
        require((context = BN_CTX_new()) != NULL);
    return context;
}

BIGNUM *big_of_bytes(const void *little_endian, size_t length)
{
    return BN_lebin2bn(little_endian, (int)length, big_new());
}

BIGNUM *big_of(const struct prime_field *field, const limb *a)
{
    return big_of_bytes(a, field->bytes);
}

BIGNUM *big_sum(const BIGNUM *a, const BIGNUM *b)
{
    BIGNUM *sum = big_new();

    require(BN_add(sum, a, b));
    return sum;
}

BIGNUM *big_difference(const BIGNUM *a, const BIGNUM *b)
{
    BIGNUM *difference = big_new();

    require(BN_sub(difference, a, b));
    return difference;
}

BIGNUM *big_product(const BIGNUM *a, const BIGNUM *b)
{
    BIGNUM *product = big_new();

    require(BN_mul(product, a, b, big_context()));
    return product;
}

BIGNUM *big_power_of_two(size_t exponent)
{
    BIGNUM *power = big_new();

    require(BN_set_bit(power, (int)exponent));
    return power;
}

bool is_residue_of(const struct prime_field *field, const limb *a, const BIGNUM *number)
{
    BIGNUM *least = big_new();

    require(BN_nnmod(least, number, big_of(field, field->p), big_context()));
    return BN_cmp(least, big_of(field, a)) == 0;
}

void awkward_element(const struct prime_field *field, limb *out)
{
    do {
        for (size_t i = 0; i < field->limbs; i++) {
            limb near[] = {0, 0, (limb)1 << 63, field->p[i], field->p[i], 0};

            fill_random(&near[COUNT_OF(near) - 1], sizeof(limb));
            out[i] = near[random_below(COUNT_OF(near))] + random_below(3) - 1;
        }
    } while (BN_cmp(big_of(field, out), big_of(field, field->p)) >= 0);
}

limb *awkward_elements(const struct prime_field *field, size_t count)
{
    limb *elements = calloc(count + 3, field->bytes);

    require(elements != NULL);
    elements[field->limbs] = 1;
    memcpy(elements + 2 * field->limbs, field->p, field->bytes);
    elements[2 * field->limbs]--;
    for (size_t i = 3; i < count; i++)
        awkward_element(field, elements + i * field->limbs);
    return elements;
}

struct prime_vector shares_of(struct run *run, const struct prime_field *field, const limb *values,
                              size_t count)
{
    struct prime_vector x = reshare_summands(run, STEP_INPUT, zero_summands(run, field, count));

    prime_add_public_to(run, x, (struct public_vector){field, (limb *)values, count});
    return x;
}
