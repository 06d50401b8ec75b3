#include "tests/support/alter.h"

#include <stdlib.h>

/* A long batch repeats one round many times between its start and its check. */
#define END_MESSAGES 60
#define STRIDE 7

static struct {
    size_t sent, target;
    enum step step;
} cheat;

/* After these steps all has been computed and checked, so one party may end well while the other is
 * sent rubbish. */
static bool is_after_the_check(enum step step)
{
    return step >= STEP_OPEN_BLINDED;
}

static void alter(struct parcel *parcel, enum step step, uint8_t *copy)
{
    /* An error in a reshare is one in the cheater's own share too, or it would show too easily. */
    bool reshares = step == STEP_RESHARE || step == STEP_GRAM || step == STEP_HALVE ||
                    step == STEP_FOLD || step == STEP_MASK || step == STEP_BLIND ||
                    step == STEP_RENEW;
    uint8_t *bytes =
        reshares ? (uint8_t *)parcel->out : memcpy(copy, parcel->out, parcel->out_bytes);

    cheat.step = step;
    parcel->out = bytes;
    if (parcel->out_bytes == 0)
        bytes[parcel->out_bytes++] = 0;
    else
        bytes[random_below(parcel->out_bytes)] ^= (uint8_t)(1 << random_below(8));
}

static symphony_status cheating_round(struct seat *seat, enum step step,
                                      const struct parcel parcels[SIDES])
{
    struct parcel ours[SIDES] = {parcels[PREVIOUS], parcels[NEXT]};

    for (unsigned side = 0; side < SIDES; side++)
        if (ours[side].out && cheat.sent++ == cheat.target)
            alter(&ours[side], step, scratch(&seat->run, ours[side].out_bytes + 1));
    TRY(honest_round(seat, step, ours));

    /* The cheater runs the honest code, which must not be the one that stops the run. */
    for (unsigned side = 0; side < SIDES && step == STEP_COMPARE_VIEWS; side++)
        if (parcels[side].out)
            memcpy(parcels[side].in, parcels[side].out, parcels[side].in_bytes);
    if (step == STEP_OPEN_MASKED)
        memcpy(parcels[NEXT].in, parcels[PREVIOUS].in, parcels[NEXT].in_bytes);
    return SYMPHONY_OK;
}

static void run_with_cheat(struct rig *rig, struct trial trial, unsigned cheater, size_t target)
{
    rig_reconnect(rig);
    if (trial.before)
        trial.before(rig);
    cheat.sent = 0;
    cheat.target = target;
    rig->ring.seats[cheater].conduct = cheating_round;
    rig_run(rig);
}

static bool released(const struct rig *rig, unsigned party)
{
    bool any = false;

    for (size_t i = 0; i < rig->count; i++)
        any |= reply_of(&rig->errands[i], party).status == SYMPHONY_OK;
    return any;
}

static void judge(struct rig *rig, struct trial trial, unsigned cheater)
{
    bool noticed = false;

    for (unsigned side = 0; side < SIDES; side++) {
        unsigned party = neighbour(cheater, side);
        bool harmless = is_after_the_check(cheat.step);

        /* A statement that is altered can cause a rebuild, and nothing worse. */
        harmless |= cheat.step <= STEP_AGREE && released(rig, neighbour(cheater, !side));
        if (released(rig, party) && !harmless)
            ck_abort_msg(
                "party %u released a result after party %u altered message %zu, of step %u", party,
                cheater, cheat.target, cheat.step);
        noticed |= alarms_count(&rig->hosts[party].alarms) > 0;
        if (trial.inspect)
            trial.inspect(rig, party, released(rig, party));
    }
    if (!noticed && cheat.step > STEP_AGREE && cheat.step < STEP_ASK_CHANGES)
        ck_abort_msg("no alarm after party %u altered message %zu, of step %u", cheater,
                     cheat.target, cheat.step);
}

/* A run that both honest parties end well must have the outputs of the honest one. */
static void compare_outputs(const struct rig *rig, const struct buffer *expected)
{
    for (size_t i = 0; i < rig->count; i++) {
        bool answered = true;

        for (unsigned party = 0; party < PARTIES; party++)
            answered &= reply_of(&rig->errands[i], party).status == SYMPHONY_OK;
        if (answered && !span_equal(output_of(&rig->errands[i]), buffer_span(&expected[i])))
            ck_abort_msg("a party released a result that is wrong");
    }
}

/* The parties take turns, and only both ends of a batch are altered in full. */
static bool is_in_sample(size_t target, size_t messages, unsigned cheater)
{
    return cheater == target % PARTIES &&
           (target < END_MESSAGES || target + END_MESSAGES >= messages || target % STRIDE == 0);
}

void alter_every_message(struct rig *rig, struct trial trial)
{
    struct buffer expected[MAX_ERRANDS] = {0};

    run_with_cheat(rig, trial, 0, SIZE_MAX);
    for (size_t i = 0; i < rig->count; i++)
        ck_ok(buffer_set(&expected[i], output_of(&rig->errands[i])));

    size_t messages = cheat.sent;
    bool everything = getenv("SYMPHONY_TEST_ALL");
    for (size_t target = 0; target < messages; target++) {
        for (unsigned cheater = 0; cheater < PARTIES; cheater++) {
            if (!everything && !is_in_sample(target, messages, cheater))
                continue;
            run_with_cheat(rig, trial, cheater, target);
            compare_outputs(rig, expected);
            judge(rig, trial, cheater);
        }
    }
    for (size_t i = 0; i < rig->count; i++)
        buffer_free(&expected[i]);
}
