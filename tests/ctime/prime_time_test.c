/* No branch or address depends on an element or a share, in any form of field or set of kernels. */
#include "mpcd/prime/convert.h"
#include "mpcd/prime/open.h"
#include "mpcd/prime/products.h"
#include "proto/field_input.h"
#include "tests/ctime/taint.h"
#include "tests/support/ring.h"

#define COUNT 5

static const enum field_id FORMS[] = {FIELD_P128, FIELD_P256, FIELD_25519_ORDER,
                                      FIELD_NIST384_ORDER};
static const struct prime_field *field;

START_TEST(in_the_arithmetic_of_single_elements)
{
    uint8_t bytes[2 * FIELD_MAX_BYTES] = {0}, seeds[SEEDED_SHARES][FIELD_SEED_BYTES];
    limb pair[2 * FIELD_MAX_LIMBS], inverses[2 * FIELD_MAX_LIMBS];
    int64_t small = -5;
    residue a, b;

    ck_assert_msg(RUNNING_ON_VALGRIND, "this means nothing without valgrind");
    field = &FIELDS[FORMS[_i]];
    SECRET(bytes, sizeof bytes);
    SECRET(&small, sizeof small);
    field_reduce(field, a, bytes, sizeof bytes);
    field_from_random(field, b, bytes);
    field_mul(field, a, a, b);
    field_decode(field, b, bytes);
    field_add(field, a, a, b);
    field_set(field, b, small);
    field_sub(field, a, a, b);
    field_invert(field, b, a);
    field_select(field, a, field_legendre(field, a) > 0, a, b);
    field_copy(field, pair, a);
    field_negate(field, pair + field->limbs, a);
    field_invert_all(field, inverses, pair, 2);
    field_split(field, seeds, bytes, (uint8_t *)inverses, 2);
    ck_assert(is_secret(inverses) && is_secret(bytes));
}
END_TEST

/* The links' PRGs make every mask and random share a secret. The coins come from them too. */
static const struct kernel *real;

static void key_coin(struct prg *prg, const uint8_t key[PRG_KEY_BYTES])
{
    PUBLIC(key, PRG_KEY_BYTES);
    real->prg_init(prg, key);
}

static void use_every_operation(struct run *run, void *context)
{
    (void)context;
    run_begin(run, NULL, NULL, 0);
    for (unsigned side = 0; side < SIDES; side++)
        SECRET(run->prg[side].round_keys, sizeof run->prg[side].round_keys);

    struct prime_masks masks = prime_masks(run, field, COUNT);
    struct prime_vector x = prime_random_bits(run, field, COUNT);
    struct prime_vector y =
        prime_of_bytes(run, field, prime_bytes(prime_random_square(run, field, COUNT)));
    struct public_vector c = prime_open_masked(run, prime_add(run, x, y), &masks);

    y = prime_invert(run, prime_add_public(run, prime_scale(run, y, c), c), NULL);
    x = prime_join(run, prime_dot(run, x, y, COUNT), prime_combine(run, y, c));
    ck_ok(verify(run));
    ck_assert(is_secret(x.share[0]) && is_secret(share_at(x, 1, 1)));
    if (field == &FIELDS[FIELD_P128])
        ck_assert(is_secret(prime_to_binary(run, x).share[0]));
    run_end(run);
}

/* valgrind runs mulx and ADX wherever it runs AVX2, though it does not say so. */
START_TEST(in_the_engine)
{
    static struct ring ring;
    static struct kernel watched;

    field = &FIELDS[FORMS[_i]];
    real = kernel_available(0);
    watched = *real;
    watched.prg_init = key_coin;
    ring_init(&ring);
    ring_use_kernel(&ring, &watched);
    ring.players[0].run.prime_kernel = &PRIME_KERNEL_PORTABLE;
    if (kernel_available(1))
        ring.players[1].run.prime_kernel = &PRIME_KERNEL_MULX;
    ring_run(&ring, use_every_operation, NULL);
    ring_free(&ring);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, in_the_arithmetic_of_single_elements, 0, COUNT_OF(FORMS));
    tcase_add_loop_test(tests, in_the_engine, 0, COUNT_OF(FORMS));
}
