/* The black box's operations, among three parties that run different kernel sets. */
#include "mpcd/binary/check.h"
#include "mpcd/binary/dot.h"
#include "mpcd/binary/gates.h"
#include "mpcd/binary/one_hot.h"
#include "mpcd/binary/rounds.h"
#include "tests/support/ring.h"

#define PAIRS 65536

static uint8_t xs[PAIRS], ys[PAIRS], zs[PAIRS];

struct scene {
    void (*body)(struct run *run, int variant);
    int variant;
};

static void in_a_run(struct run *run, void *context)
{
    const struct scene *scene = context;

    run_begin(run, NULL, NULL, 0);
    scene->body(run, scene->variant);
    run_end(run);
}

static void among_three(void (*body)(struct run *run, int variant), int variant)
{
    struct ring ring;

    ring_init(&ring);
    ring_run(&ring, in_a_run, &(struct scene){body, variant});
    ring_free(&ring);
}

static struct shared planes_of(struct run *run, const uint8_t *bytes, size_t length)
{
    return slice(run, share_of(run, bytes, length));
}

static struct secret bytes_of(struct run *run, struct shared x)
{
    struct secret bytes = secret_zeros(run, 8 * x.width);

    unslice(run, bytes, x);
    return bytes;
}

/* Each byte holds 8 / field elements. */
static uint8_t multiply(enum field field, unsigned x, unsigned y)
{
    unsigned all = 0, mask = (1U << field) - 1;

    for (unsigned at = 0; at < 8; at += field)
        for (unsigned a = x >> at & mask, b = y >> at & mask; b != 0; b >>= 1) {
            all ^= a * (b & 1) << at;
            a = (a << 1 ^ (a >> (field - 1)) * field_modulus(field)) & mask;
        }
    return (uint8_t)all;
}

static void multiply_all_pairs(struct run *run, int variant)
{
    struct shared x = planes_of(run, xs, PAIRS), y = planes_of(run, ys, PAIRS);

    assert_opens_to(run,
                    bytes_of(run, variant ? mul(run, (enum field)variant, x, y)
                                          : bit_mul(run, part(x, 0, 1), y)),
                    zs);
}

START_TEST(products_are_right_for_all_pairs_of_elements)
{
    int field = (int[]){0, GF2, GF4, GF16, GF256}[_i];

    for (size_t i = 0; i < PAIRS; i++) {
        xs[i] = (uint8_t)i;
        ys[i] = (uint8_t)(i >> 8);
        zs[i] = field ? multiply((enum field)field, xs[i], ys[i]) : (uint8_t)((xs[i] & 1) * ys[i]);
    }
    among_three(multiply_all_pairs, field);
}
END_TEST

static void take_input(struct run *run, int owner)
{
    assert_opens_to(
        run, secret_input(run, (unsigned)owner, run->party == (unsigned)owner ? xs : NULL, 33), xs);
}

START_TEST(any_party_can_give_an_input)
{
    fill_random(xs, sizeof xs);
    among_three(take_input, _i);
}
END_TEST

enum { DOT_BYTES = 16 * 300 };

static void inner_product(struct run *run, int field)
{
    struct dot dot = {.x = share_of(run, xs, DOT_BYTES),
                      .result = secret_zeros(run, (size_t)field)};

    dot.y = share_of(run, ys, DOT_BYTES);
    dot_products(run, (enum wide_field)field, &dot, 1);
    assert_opens_to(run, dot.result, zs);
}

START_TEST(inner_products_are_those_of_long_multiplication)
{
    size_t bytes = _i ? GF128 : GF64;

    fill_random(xs, sizeof xs);
    fill_random(ys, sizeof ys);
    for (size_t at = 0; at < DOT_BYTES; at += bytes) {
        unsigned __int128 a = 0, b = 0;

        memcpy(&a, xs + at, bytes);
        memcpy(&b, ys + at, bytes);
        for (; b != 0; b >>= 1) {
            xor_bytes(zs, (uint8_t *)&a, b & 1 ? bytes : 0);
            a = a << 1 ^ (a >> (8 * bytes - 1) & 1) * (_i ? GF128_MODULUS : GF64_MODULUS);
        }
    }
    among_three(inner_product, (int)bytes);
}
END_TEST

static void open_one_hot_vectors(struct run *run, int variant)
{
    enum { LANES = 4096 };
    struct one_hot_256 pair = one_hot_256(run, LANES / 8);
    struct shared vector = variant ? pair.high.vector : pair.low.vector;
    size_t seen[16] = {0};

    ck_ok(verify(run));
    const uint8_t *index = output(run, bytes_of(run, pair.index));
    const uint8_t *low = output(run, bytes_of(run, part(vector, 0, 8)));
    const uint8_t *high = output(run, bytes_of(run, part(vector, 8, 8)));
    for (size_t lane = 0; lane < LANES; lane++) {
        unsigned entry = index[lane] >> 4 * variant & 15;

        ck_assert_int_eq(high[lane] << 8 | low[lane], 1 << entry);
        seen[entry]++;
    }
    for (size_t entry = 0; entry < 16; entry++)
        ck_assert_uint_gt(seen[entry], LANES / 32);
}

START_TEST(a_one_hot_vector_has_its_one_at_a_random_index)
{
    among_three(open_one_hot_vectors, _i);
}
END_TEST

static void test_for_zero(struct run *run, int length)
{
    for (size_t bit = 0; bit <= 8 * (size_t)length; bit++) {
        uint8_t bytes[64] = {0};

        bytes[bit / 8] = (uint8_t)(1 << bit % 8);

        struct secret strings[2] = {share_of(run, "no", 2)}, verdict = secret_zeros(run, 1);
        strings[1] = share_of(run, bytes, (size_t)length);
        find_zeros(run, &(struct question){strings, 2, verdict}, 1);
        assert_opens_to(run, verdict, &(uint8_t){bit == 8 * (size_t)length ? 2 : 0});
    }
}

START_TEST(the_test_for_zero_sees_every_bit)
{
    among_three(test_for_zero, (int[]){1, 3, 16, 21}[_i]);
}
END_TEST

/* Party 1 adds an error to its summand,
 * at one place or at two where a weak check would cancel it. */
static void cheat_in_a_product(struct run *run, int distance)
{
    struct shared x = planes_of(run, xs, PAIRS), y = planes_of(run, ys, PAIRS);

    (void)distance;
    mul(run, GF2, part(x, 0, 1), part(y, 0, 1));
    ck_fails(verify(run), SYMPHONY_E_CHEATED, "a product was wrong");
}

static symphony_status add_errors(struct player *player, enum step step,
                                  const struct parcel parcels[SIDES])
{
    const struct scene *scene = player->ring->context;
    uint8_t *summand = (uint8_t *)parcels[PREVIOUS].out;

    if (step == STEP_RESHARE) {
        summand[5] ^= 1;
        summand[5 + scene->variant / 8] ^= (uint8_t)((scene->variant > 0) << scene->variant % 8);
    }
    return honest_round(player, step, parcels);
}

START_TEST(errors_that_could_cancel_are_caught)
{
    struct ring ring;

    fill_random(xs, sizeof xs);
    fill_random(ys, sizeof ys);
    ring_init(&ring);
    ring.players[1].conduct = add_errors;
    ring_run(&ring, in_a_run,
             &(struct scene){cheat_in_a_product, (int[]){0, 1, 8, 64, 256, 24 * 256}[_i]});
    ring_free(&ring);
}
END_TEST

static void output_unchecked(struct run *run, int variant)
{
    struct secret x = share_of(run, xs, 1);

    (void)variant;
    output(run, and_bits(run, x, x));
}

START_TEST(an_output_before_the_check_stops_the_process)
{
    among_three(output_unchecked, 0);
}
END_TEST

static void leave_unclaimed(struct run *run, int variant)
{
    struct shared x = planes_of(run, xs, 8);

    (void)variant;
    reshare(run, local_mul(run, GF2, x, x));
    verify(run);
}

START_TEST(a_product_that_is_not_claimed_stops_the_process)
{
    among_three(leave_unclaimed, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, products_are_right_for_all_pairs_of_elements, 0, 5);
    tcase_add_loop_test(tests, any_party_can_give_an_input, 0, PARTIES);
    tcase_add_loop_test(tests, inner_products_are_those_of_long_multiplication, 0, 2);
    tcase_add_loop_test(tests, a_one_hot_vector_has_its_one_at_a_random_index, 0, 2);
    tcase_add_loop_test(tests, the_test_for_zero_sees_every_bit, 0, 4);
    tcase_add_loop_test(tests, errors_that_could_cancel_are_caught, 0, 6);
    tcase_add_test_raise_signal(tests, an_output_before_the_check_stops_the_process, SIGABRT);
    tcase_add_test_raise_signal(tests, a_product_that_is_not_claimed_stops_the_process, SIGABRT);
}
