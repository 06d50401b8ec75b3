/* What one party sends the other two in a batch or a repair: the input is added to it. */
#include "mpcd/ledger/mend.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/samples.h"
#include "tests/support/steps.h"

static struct samples samples;
static struct reader errors;
static enum step spoiled;

static symphony_status add_errors(struct player *player, enum step step,
                                  const struct parcel parcels[SIDES])
{
    for (unsigned side = 0; side < SIDES && step == spoiled; side++) {
        struct span error =
            get_span(&errors, min_size(parcels[side].out_bytes, errors.rest.length));

        if (parcels[side].out && (side == PREVIOUS || parcels[NEXT].out != parcels[PREVIOUS].out))
            xor_bytes((uint8_t *)parcels[side].out, error.bytes, error.length);
    }
    return honest_round(player, step, parcels);
}

static void run_mend(struct run *run, void *context)
{
    (void)context;
    run_begin(run, NULL, NULL, 0);
    mend(run, &samples.rig->hosts[run->party].store, &(struct mending){0});
    run_end(run);
}

/* The commitments must be those of the ids that the samples have. */
static void commit_anew(void)
{
    for (unsigned party = 0; party < PARTIES; party++)
        for (size_t i = 0; i < 2; i++)
            commit_to_share(samples.records[party][i].commitment,
                            &samples.records[neighbour(party, NEXT)][i], NEXT);
}

void set_up(void)
{
    samples_make(&samples);
    commit_anew();
    for (unsigned step = STEP_BEGIN; step < count_steps(); step++)
        for (size_t sample = 0; sample < samples.count; sample += 5)
            seed((uint8_t)step, (struct span){(const uint8_t[]){(uint8_t)sample, 0, 0, 1}, 4});
}

void fuzz(struct reader input)
{
    struct rig *rig = samples.rig;

    spoiled = get_u8(&input) % count_steps();

    const struct sample *sample = &samples.all[get_u8(&input) % samples.count];
    unsigned cheater = get_u8(&input) % PARTIES, lost = neighbour(cheater, NEXT);
    struct record record;

    errors = input;
    samples_reset(&samples);
    rig->ring.players[cheater].conduct = add_errors;
    if (class_of(spoiled).stage != STAGE_MIGRATING) {
        samples_ask(&samples, buffer_span(&sample->header), sample->input_bytes);
        return;
    }
    ck_ok(database_run(rig->hosts[lost].store.database, "DELETE FROM objects", NULL, NULL, NULL));
    ring_run(&rig->ring, run_mend, NULL);
    if (store_get_any(&rig->hosts[lost].store, samples.records[lost]->object.id, &record) ==
        SYMPHONY_OK)
        ck_assert_mem_eq(record.shares, samples.records[lost]->shares, sizeof record.shares);
}
