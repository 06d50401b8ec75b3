/* The attacks on the prime-field engine. tests/mutants/prime.cmake takes out each defence. */
#include <stdio.h>

#include "mpcd/prime/convert.h"
#include "mpcd/prime/open.h"
#include "mpcd/prime/products.h"
#include "mpcd/prime/tape.h"
#include "tests/support/numbers.h"
#include "tests/support/ring.h"

#define CHEATER 1
#define F (&FIELDS[FIELD_P128])

static const residue ONE = {1}, SECRET = {0x5ec2e7};
static struct ring ring;
static void (*computation)(struct run *run);

/* The cheater's latest coin, which it sees through a kernel of its own. */
static struct prg latest_coin;

static void note_coin(struct prg *prg, const uint8_t key[PRG_KEY_BYTES])
{
    kernel_available(0)->prg_init(prg, key);
    latest_coin = *prg;
}

static void read_latest_coin(limb *word)
{
    struct prg copy = latest_coin;

    *word = 0;
    kernel_available(0)->prg_xor(&copy, (uint8_t *)word, sizeof *word);
}

static void compute_and_verify(struct run *run, void *context)
{
    (void)context;
    run_begin(run, NULL, NULL, 0);
    computation(run);
    verify(run);
}

static void play(void (*compute)(struct run *run), conduct *of_cheater)
{
    static struct kernel watchful;

    watchful = *kernel_available(0);
    watchful.prg_init = note_coin;
    computation = compute;
    ring_init(&ring);
    ring.players[CHEATER].run.kernel = &watchful;
    ring.players[CHEATER].conduct = of_cheater;
    ring_run(&ring, compute_and_verify, NULL);
}

static void assert_caught(const char *cause)
{
    const struct run *before = &ring.players[0].run, *after = &ring.players[2].run;

    ck_assert(before->status != SYMPHONY_OK && after->status != SYMPHONY_OK);
    ck_assert(strstr(before->cause, cause) || strstr(after->cause, cause));
}

static limb *reshared(const struct parcel parcels[SIDES], size_t element)
{
    return (limb *)parcels[PREVIOUS].out + element * F->limbs;
}

/* The cheater adds these to the first elements of its reshare with this number. */
static struct errors {
    size_t number;
    int64_t added[2];
} errors;

static symphony_status add_errors(struct player *player, enum step step,
                                  const struct parcel parcels[SIDES])
{
    bool now = step == STEP_RESHARE && errors.number-- == 0;

    for (size_t i = 0; now && i < COUNT_OF(errors.added) && errors.added[i] != 0; i++) {
        residue error;

        field_set(F, error, errors.added[i]);
        field_add(F, reshared(parcels, i), reshared(parcels, i), error);
    }
    return honest_round(player, step, parcels);
}

static void multiply_one(struct run *run)
{
    prime_mul(run, prime_zeros(run, F, 1), prime_zeros(run, F, 1));
}

static void multiply_two(struct run *run)
{
    prime_mul(run, prime_random(run, F, 2), prime_random(run, F, 2));
}

/* Rule F1. */

static void make_a_square(struct run *run)
{
    prime_random_square(run, F, 1);
}

static void make_a_bit(struct run *run)
{
    prime_random_bits(run, F, 1);
}

static void invert(struct run *run)
{
    prime_invert(run, prime_zeros(run, F, 1), NULL);
}

START_TEST(an_error_in_a_mask_or_a_conversion_is_caught)
{
    static void (*const gadgets[])(struct run *) = {make_a_bit, make_a_bit, make_a_square, invert};

    errors = (struct errors){_i == 1, {1}};
    play(gadgets[_i], add_errors);
    assert_caught("a product was wrong");
}
END_TEST

static void multiply_in_two_fields(struct run *run)
{
    prime_random_square(run, &FIELDS[FIELD_P256], 1);
    prime_random_square(run, &FIELDS[FIELD_25519_BASE], 1);
}

START_TEST(the_tape_of_each_field_is_checked)
{
    errors = (struct errors){(size_t)_i, {1}};
    play(multiply_in_two_fields, add_errors);
    assert_caught("a product was wrong");
}
END_TEST

/* Rule F2. */

#define TRIES 64

/* Figure 7 of "MPC-Friendly Symmetric Key Primitives", whose u = s^2 (2 - b) a is opened unchecked.
 * a is the key plus an input. The mutant must get as far as to print that it has found it. */
static void open_figure_7(struct run *run)
{
    verify(run);

    struct prime_vector a = shares_of(run, F, SECRET, 1), b = prime_random_bits(run, F, TRIES);
    struct prime_vector g = prime_add_public(run, prime_scale(run, b, public_number(run, F, -1)),
                                             public_number(run, F, F->non_square));
    struct prime_vector mask = prime_mul(run, prime_random_square(run, F, TRIES), g);
    struct public_vector u = prime_open(run, prime_mul(run, mask, a));

    for (size_t i = 0; i < TRIES && run->party == CHEATER; i++)
        if (field_equal(F, public_at(u, i), SECRET))
            fputs("the cheater has the key\n", stderr);
}

/* An error of -1 in the bit's last product adds 2 to b. So half of the time g is zero, and then an
 * error of 1 in the mask makes that 1. */
static symphony_status make_the_mask_one(struct player *player, enum step step,
                                         const struct parcel parcels[SIDES])
{
    static const int64_t ERRORS[] = {0, -1, 0, 1, 0};
    static size_t reshares;
    residue error;

    if (step == STEP_RESHARE) {
        field_set(F, error, ERRORS[reshares++]);
        for (size_t i = 0; i < TRIES; i++)
            field_add(F, reshared(parcels, i), reshared(parcels, i), error);
    }
    return honest_round(player, step, parcels);
}

START_TEST(an_element_that_is_opened_before_the_check_stops_the_process)
{
    play(open_figure_7, make_the_mask_one);
}
END_TEST

static void open_twice_under_one_mask(struct run *run)
{
    struct prime_masks masks = prime_masks(run, F, 1);

    prime_open_masked(run, prime_random(run, F, 1), &masks);
    prime_open_masked(run, prime_random(run, F, 1), &masks);
}

START_TEST(a_mask_that_is_used_twice_stops_the_process)
{
    play(open_twice_under_one_mask, honest_round);
}
END_TEST

/* Rule F3. */

static residue copies[SIDES], first_opened;

/* Opens x - m, and then the same of y = (x - m) m. */
static void use_what_was_opened(struct run *run)
{
    struct prime_masks masks = prime_masks(run, F, 2);
    struct public_vector c = prime_open_masked(run, shares_of(run, F, SECRET, 1), &masks);
    struct prime_vector m = prime_part(masks.all, 0, 1);

    if (run->party == CHEATER) {
        field_add(F, first_opened, c.elements, m.share[PREVIOUS]);
        field_add(F, first_opened, first_opened, m.share[NEXT]);
    }
    prime_open_masked(run, prime_scale(run, m, c), &masks);
}

/* If one peer takes x - m to be larger by 1, then the two copies of the missing share of y differ
 * by the missing share of m. */
static symphony_status split_an_opening(struct player *player, enum step step,
                                        const struct parcel parcels[SIDES])
{
    static size_t openings;
    struct parcel ours[SIDES] = {parcels[PREVIOUS], parcels[NEXT]};
    residue lie;

    if (step == STEP_OPEN && ++openings == 1) {
        field_add(F, lie, ours[NEXT].out, ONE);
        ours[NEXT].out = lie;
    }
    TRY(honest_round(player, step, ours));
    for (unsigned side = 0; side < SIDES && step == STEP_OPEN && openings == 2; side++)
        field_copy(F, copies[side], ours[side].in);
    return SYMPHONY_OK;
}

START_TEST(an_opened_element_is_used_only_if_both_holders_agree)
{
    residue guess;

    play(use_what_was_opened, split_an_opening);
    field_sub(F, guess, copies[NEXT], copies[PREVIOUS]);
    field_add(F, guess, guess, first_opened);
    ck_assert_msg(!field_equal(F, guess, SECRET), "the cheater has the secret");
    assert_caught("opened it differently");
}
END_TEST

/* A share of p or more. */

static symphony_status add_p(struct player *player, enum step step,
                             const struct parcel parcels[SIDES])
{
    struct parcel ours[SIDES] = {parcels[PREVIOUS], parcels[NEXT]};
    uint8_t sum[FIELD_MAX_BYTES];

    if (step == STEP_RESHARE) {
        BN_bn2lebinpad(big_sum(big_of(F, reshared(parcels, 0)), big_of(F, F->p)), sum, sizeof sum);
        ours[PREVIOUS].out = sum;
    }
    return honest_round(player, step, ours);
}

START_TEST(a_share_of_p_or_more_is_caught)
{
    play(multiply_one, add_p);
    assert_caught("not below the modulus");
}
END_TEST

/* Rules 3 and 10. The factors are zero in every share, so only masks can make anything else. */

static residue opened[2];

static symphony_status watch(struct player *player, enum step step,
                             const struct parcel parcels[SIDES])
{
    TRY(add_errors(player, step, parcels));
    if (step == STEP_RESHARE)
        ck_assert_msg(!field_is_zero(F, parcels[NEXT].in), "a reshare has no mask");
    if (step == STEP_OPEN_MASKED || step == STEP_OPEN_BLINDED) {
        limb *sum = opened[step == STEP_OPEN_BLINDED];

        field_add(F, sum, parcels[PREVIOUS].out, parcels[NEXT].out);
        field_add(F, sum, sum, parcels[NEXT].in);
    }
    return SYMPHONY_OK;
}

static residue weight;

static symphony_status watch_the_weight_too(struct player *player, enum step step,
                                            const struct parcel parcels[SIDES])
{
    if (step == STEP_MASK)
        read_latest_coin(weight);
    return watch(player, step, parcels);
}

START_TEST(neither_a_factor_nor_the_error_is_seen_in_the_check)
{
    errors = (struct errors){0, {1}};
    play(multiply_one, watch_the_weight_too);
    assert_caught("a product was wrong");
    ck_assert_msg(!field_is_zero(F, opened[0]), "the left factor was opened");
    ck_assert_msg(!field_equal(F, opened[1], weight), "the error was opened");
}
END_TEST

/* Rule 4. */

static void take_an_inner_product(struct run *run)
{
    prime_dot(run, prime_random(run, F, 2), prime_random(run, F, 2), 2);
}

/* With an error w in v and e in q, the new claim is off by c w + (c^2 - c) e. So whoever knows c
 * takes e = w / (1 - c). The cheater bets on the latest coin. */
static symphony_status foresee_the_challenge(struct player *player, enum step step,
                                             const struct parcel parcels[SIDES])
{
    static size_t coins;
    residue c = {0}, e;

    if ((step == STEP_COIN || step == STEP_HALVE) && coins++ == 1)
        read_latest_coin(weight);
    if (step == STEP_HALVE) {
        read_latest_coin(c);
        field_sub(F, e, ONE, c);
        field_invert(F, e, e);
        field_mul(F, e, e, weight);
        field_add(F, reshared(parcels, 1), reshared(parcels, 1), e);
    }
    return add_errors(player, step, parcels);
}

START_TEST(an_error_cannot_be_made_to_suit_the_next_challenge)
{
    errors = (struct errors){0, {1}};
    play(take_an_inner_product, foresee_the_challenge);
    assert_caught("a product was wrong");
}
END_TEST

/* Rule 5. */

static void multiply_in_two_stretches(struct run *run)
{
    struct prime_vector x = prime_random(run, F, 3);

    prime_products(run, (struct prime_product[]){{x, x, 3}, {x, x, 1}}, 2);
}

START_TEST(errors_that_cancel_in_a_field_are_caught)
{
    errors = (struct errors){0, {1, -1}};
    play(_i == 0 ? multiply_two : multiply_in_two_stretches, add_errors);
    assert_caught("a product was wrong");
}
END_TEST

/* Rule 6. */

START_TEST(no_element_is_opened_while_the_parties_see_different_challenges)
{
    play(multiply_two, split_the_last_coin);
    ck_assert(!opened_to_the_cheater);
    assert_caught("different public values");
}
END_TEST

static void add_nothing(struct prg *prg, uint8_t *bytes, size_t length)
{
    (void)prg, (void)bytes, (void)length;
}

static void draw_only_zeros(struct run *run)
{
    static struct kernel unlucky;

    unlucky = *kernel_available(0);
    unlucky.prg_xor = add_nothing;
    run->kernel = &unlucky;
    multiply_one(run);
}

START_TEST(a_challenge_of_zero_is_refused_in_a_field)
{
    play(draw_only_zeros, honest_round);
    assert_caught("challenge is zero");
}
END_TEST

/* Rule 7. The cheater waits for the next party's opening, and then chooses its own share. */
static symphony_status hold_back(struct player *player, enum step step,
                                 const struct parcel parcels[SIDES])
{
    uint8_t nothing;

    if (step == STEP_BARRIER) {
        post(player, PREVIOUS, step, "", 0);
        return collect(player, PREVIOUS, step, &nothing, 0);
    }
    if (step != STEP_BLIND)
        return add_errors(player, step, parcels);

    TRY(collect(player, NEXT, step, parcels[NEXT].in, F->bytes));
    const struct letter *next = await(player, NEXT);
    if (next && next->step == STEP_BARRIER) {
        TRY(collect(player, NEXT, STEP_BARRIER, &nothing, 0));
        post(player, NEXT, STEP_BARRIER, "", 0);
        next = await(player, NEXT);
    }

    limb *own = reshared(parcels, 0);
    if (next) {
        field_decode(F, own, next->bytes);
        field_add(F, own, own, parcels[NEXT].in);
        field_negate(F, own, own);
    }
    post(player, PREVIOUS, step, own, F->bytes);
    return SYMPHONY_OK;
}

START_TEST(a_party_that_holds_back_its_last_element_cannot_pass_a_cheat)
{
    errors = (struct errors){0, {1}};
    play(multiply_two, hold_back);
    assert_caught("a product was wrong");
}
END_TEST

/* Rule 13. */

static void leave_claims_unchecked(struct run *run, void *context)
{
    (void)context;
    run_begin(run, NULL, NULL, 0);
    multiply_two(run);
    prime_mul_twice(run, prime_random(run, F, 2), prime_random(run, F, 2));

    const struct prime_tape *tape = tape_for(run, F);
    struct prime_vector kept[] = {tape_track(tape, &tape->x), tape_track(tape, &tape->y),
                                  tape_track(tape, &tape->z), tape_track(tape, &tape->first)};
    ck_assert(!field_is_zero(F, kept[0].share[0]));
    run_end(run);
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        for (unsigned side = 0; side < SIDES; side++)
            ck_assert(sodium_is_zero(prime_bytes(kept[i]).share[side], 2 * F->bytes));
}

START_TEST(the_tapes_of_the_fields_are_wiped_after_a_run)
{
    ring_init(&ring);
    ring_run(&ring, leave_claims_unchecked, NULL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_error_in_a_mask_or_a_conversion_is_caught, 0, 4);
    tcase_add_loop_test(tests, the_tape_of_each_field_is_checked, 0, 2);
    tcase_add_test_raise_signal(tests, an_element_that_is_opened_before_the_check_stops_the_process,
                                SIGABRT);
    tcase_add_test_raise_signal(tests, a_mask_that_is_used_twice_stops_the_process, SIGABRT);
    tcase_add_test(tests, an_opened_element_is_used_only_if_both_holders_agree);
    tcase_add_test(tests, a_share_of_p_or_more_is_caught);
    tcase_add_test(tests, neither_a_factor_nor_the_error_is_seen_in_the_check);
    tcase_add_test(tests, an_error_cannot_be_made_to_suit_the_next_challenge);
    tcase_add_loop_test(tests, errors_that_cancel_in_a_field_are_caught, 0, 2);
    tcase_add_test(tests, no_element_is_opened_while_the_parties_see_different_challenges);
    tcase_add_test(tests, a_challenge_of_zero_is_refused_in_a_field);
    tcase_add_test(tests, a_party_that_holds_back_its_last_element_cannot_pass_a_cheat);
    tcase_add_test(tests, the_tapes_of_the_fields_are_wiped_after_a_run);
}
