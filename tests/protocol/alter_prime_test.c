/* Each message of a run that has AES and three fields is altered in turn, in three ways. */
#include <stdlib.h>

#include "mpcd/binary/check.h"
#include "mpcd/prime/convert.h"
#include "mpcd/prime/open.h"
#include "mpcd/prime/products.h"
#include "mpcd/prime/tape.h"
#include "mpcd/primitive/aes.h"
#include "tests/support/numbers.h"
#include "tests/support/oracle.h"
#include "tests/support/ring.h"
#include "tests/support/steps.h"

#define COUNT 3
#define MIXED 3

static const enum field_id IDS[MIXED] = {FIELD_P128, FIELD_P256, FIELD_25519_ORDER};
static const uint8_t KEY[BLOCK_BYTES] = "a key for a test", FIRST_AND_THIRD = 0x5;
static const int64_t INPUTS[COUNT] = {-3, 100, 4};
#define SUM_OF_SQUARES 25 /* of the first and the third */

static struct ring ring;

static struct outcome {
    uint8_t block[BLOCK_BYTES];
    residue inverses[MIXED];
    const struct prime_field *at_work; /* NULL while the party computes on bits */
} outcomes[PARTIES];

static struct prime_vector share_inputs(struct run *run, const struct prime_field *field)
{
    limb values[COUNT * FIELD_MAX_LIMBS];

    for (size_t i = 0; i < COUNT; i++)
        field_set(field, values + i * field->limbs, INPUTS[i]);
    return shares_of(run, field, values, COUNT);
}

/* The sum of the squares that the bits choose, with a masked opening on the way. */
static struct prime_vector sum_squares(struct run *run, struct prime_vector x, struct secret bits)
{
    struct prime_masks masks = prime_masks(run, x.field, COUNT);
    struct prime_vector chosen = prime_mul(run, x, prime_from_bits(run, x.field, bits, COUNT));
    struct public_vector masked = prime_open_masked(run, chosen, &masks);

    return prime_dot(run, prime_add_public(run, masks.all, masked), x, COUNT);
}

/* The first check has claims of all four kinds. */
static void compute(struct run *run, void *context)
{
    struct outcome *outcome = &outcomes[run->party];
    struct prime_vector sums[MIXED];
    struct aes_schedule schedule;

    (void)context;
    run_begin(run, NULL, NULL, 0);
    struct secret key = share_of(run, KEY, sizeof KEY), bits = share_of(run, &FIRST_AND_THIRD, 1);
    for (size_t i = 0; i < MIXED; i++) {
        outcome->at_work = &FIELDS[IDS[i]];
        sums[i] = sum_squares(run, share_inputs(run, outcome->at_work), bits);
    }

    outcome->at_work = NULL;
    struct secret block = prime_to_binary(run, sums[0]);
    aes_expand_keys(run, &(struct aes_expansion){key, SYMPHONY_SBOX_LUT256, &schedule}, 1);
    aes_apply(run, &(struct aes_blocks){&schedule, FORWARD, SYMPHONY_SBOX_LUT256, block}, 1);

    for (size_t i = 0; i < MIXED; i++) {
        outcome->at_work = sums[i].field;
        field_copy(sums[i].field, outcome->inverses[i],
                   prime_open(run, prime_invert(run, sums[i], NULL)).elements);
    }
    outcome->at_work = NULL;
    memcpy(outcome->block, output(run, block), BLOCK_BYTES);
}

static bool is_right(const struct outcome *outcome)
{
    static const residue sum = {SUM_OF_SQUARES};
    uint8_t block[BLOCK_BYTES];
    bool right = true;

    for (size_t i = 0; i < MIXED; i++) {
        const struct prime_field *field = &FIELDS[IDS[i]];

        right &=
            is_residue_of(field, (residue){1},
                          big_product(big_of(field, sum), big_of(field, outcome->inverses[i])));
    }
    oracle_cipher("aes-128-ecb", true, KEY, NULL, (struct span){(const uint8_t *)sum, BLOCK_BYTES},
                  block);
    return right && memcmp(block, outcome->block, BLOCK_BYTES) == 0;
}

/* The field of the elements that a party sends in this step, or NULL if it sends none. */
static const struct prime_field *field_in(const struct run *run, enum step step)
{
    if (step == STEP_RESHARE || step == STEP_OPEN)
        return outcomes[run->party].at_work;
    if (step == STEP_COIN || step == STEP_COMPARE_VIEWS || step == STEP_BARRIER ||
        binary_claimed_bytes(run) > 0)
        return NULL;
    for (size_t id = 0; id < FIELD_LIMIT; id++)
        if (tapes_of(run)->of[id].field)
            return &FIELDS[id];
    return NULL;
}

/* Each way says whether it could be applied to this message. */
typedef bool way(const struct prime_field *field, uint8_t *bytes, size_t *length);

static bool flip_a_bit(const struct prime_field *field, uint8_t *bytes, size_t *length)
{
    (void)field;
    if (*length == 0)
        bytes[(*length)++] = 0;
    else
        bytes[random_below(*length)] ^= (uint8_t)(1 << random_below(8));
    return true;
}

static bool add_errors_that_cancel(const struct prime_field *field, uint8_t *bytes, size_t *length)
{
    if (!field || *length < 2 * field->bytes)
        return false;

    limb *first = (limb *)bytes, *second = first + field->limbs;
    field_add(field, first, first, (residue){1});
    field_sub(field, second, second, (residue){1});
    return true;
}

static bool add_p(const struct prime_field *field, uint8_t *bytes, size_t *length)
{
    if (!field)
        return false;

    uint8_t *last = bytes + *length - field->bytes;
    BIGNUM *sum = big_sum(big_of_bytes(last, field->bytes), big_of(field, field->p));
    return BN_bn2lebinpad(sum, last, (int)field->bytes) > 0;
}

static const struct {
    way *alter;
    bool keeps_the_error; /* in its own share too, which hides it best */
    size_t least;         /* messages that it must apply to */
} WAYS[] = {{flip_a_bit, true, 190}, {add_errors_that_cancel, true, 25}, {add_p, false, 45}};

static struct cheat {
    size_t way, target, sent;
    bool done;
    enum step step;
} cheat;

static symphony_status cheating_round(struct player *player, enum step step,
                                      const struct parcel parcels[SIDES])
{
    struct parcel ours[SIDES] = {parcels[PREVIOUS], parcels[NEXT]};

    for (struct parcel *parcel = ours; parcel < ours + SIDES; parcel++) {
        if (!parcel->out || step == STEP_BEGIN || step == STEP_INPUT ||
            cheat.sent++ != cheat.target)
            continue;
        if (!class_of(step).reshares || !WAYS[cheat.way].keeps_the_error)
            parcel->out = memcpy(scratch(&player->run, parcel->out_bytes + 1), parcel->out,
                                 parcel->out_bytes);
        cheat.step = step;
        cheat.done = WAYS[cheat.way].alter(field_in(&player->run, step), (uint8_t *)parcel->out,
                                           &parcel->out_bytes);
    }
    return honest_round(player, step, ours);
}

static void judge(unsigned cheater)
{
    bool alarm = false;

    for (unsigned side = 0; side < SIDES; side++) {
        unsigned party = neighbour(cheater, side);
        symphony_status status = ring.players[party].run.status;

        /* Only a lie in the very last round can leave one of the two content. */
        bool may_end_well = !cheat.done || cheat.step == STEP_OUTPUT;
        if (status == SYMPHONY_OK && !(may_end_well && is_right(&outcomes[party])))
            ck_abort_msg("message %zu, of step %u: a cheat has passed", cheat.target, cheat.step);
        alarm |= status == SYMPHONY_E_CHEATED;
    }
    if (alarm != cheat.done)
        ck_abort_msg("message %zu, of step %u: the alarm is wrong", cheat.target, cheat.step);
}

/* A run that has failed leaves no stock. */
static void start_afresh(void)
{
    for (struct player *player = ring.players; player < ring.players + PARTIES; player++) {
        player->run.status = SYMPHONY_E_UNAVAILABLE;
        run_end(&player->run);
        player->run.status = SYMPHONY_OK;
        player->conduct = honest_round;
    }
}

/* Returns whether there is such a message. */
static bool try_cheat(size_t way_number, size_t target, unsigned cheater)
{
    cheat = (struct cheat){way_number, target};
    ring.players[cheater].conduct = cheating_round;
    ring_run(&ring, compute, NULL);
    judge(cheater);
    start_afresh();
    return cheat.sent > target;
}

/* The parties take turns, unless SYMPHONY_TEST_ALL is set. The last run is an honest one. */
START_TEST(each_altered_message_of_a_mixed_run_raises_an_alarm)
{
    size_t stride = getenv("SYMPHONY_TEST_ALL") ? 1 : PARTIES, applied = 0;

    ring_init(&ring);
    ring_use_kernel(&ring, kernel_available(0));
    for (size_t turn = 0;
         try_cheat((size_t)_i, turn / PARTIES, (unsigned)(turn + turn / PARTIES) % PARTIES);
         turn += stride)
        applied += cheat.done;
    ck_assert_uint_ge(applied, WAYS[_i].least);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_altered_message_of_a_mixed_run_raises_an_alarm, 0,
                        COUNT_OF(WAYS));
}
