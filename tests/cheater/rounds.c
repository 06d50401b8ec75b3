/* Cheating in the rounds of a lane. */
#include <string.h>

#include "tests/cheater/cheater.h"
#include "tests/support/steps.h"

#define MAX_STEPS 48
#define KEPT_BYTES 4096
#define DELAY_MS 200
#define SILENCE_MS (PATIENCE_MS + 500)

/* A round as the cheater will send it. */
struct round {
    struct exchange *exchange;
    enum step step;
    struct parcel parcels[SIDES];
};

typedef symphony_status conduct(struct round *round);

static symphony_status (*_Atomic honest)(struct exchange *, enum step, const struct parcel[SIDES]);
static _Thread_local struct orders orders; /* for this run */
static _Thread_local unsigned seen;
static _Thread_local bool serves_clients;
static _Thread_local uint8_t last_sent[MAX_STEPS][KEPT_BYTES];

static symphony_status send_round(struct round *round)
{
    return honest(round->exchange, round->step, round->parcels);
}

/* In place, so that an error in a reshare is in the cheater's own share too. */
static void flip(const struct parcel *parcel, size_t bit)
{
    if (parcel->out && parcel->out_bytes > 0)
        ((uint8_t *)parcel->out)[bit / 8 % parcel->out_bytes] ^= (uint8_t)(1 << bit % 8);
}

/* With a `distance`, the same error comes twice. */
static symphony_status add_errors(struct round *round, size_t distance)
{
    const struct parcel *parcels = round->parcels;
    size_t bit = distance > 0 ? 0 : randombytes_random();

    for (unsigned side = 0; side < SIDES; side++) {
        if (side == NEXT && parcels[NEXT].out == parcels[PREVIOUS].out)
            break;
        flip(&parcels[side], bit);
        if (distance > 0)
            flip(&parcels[side], bit + distance);
    }
    return send_round(round);
}

static symphony_status alter(struct round *round)
{
    return add_errors(round, 0);
}

static symphony_status cancel_in_a_row(struct round *round)
{
    return add_errors(round, 1);
}

static symphony_status cancel_across_rows(struct round *round)
{
    return add_errors(round, 64);
}

/* One neighbour gets the truth, if it is owed anything. */
static symphony_status equivocate(struct round *round)
{
    struct parcel *parcel = &round->parcels[round->parcels[NEXT].out_bytes > 0 ? NEXT : PREVIOUS];
    struct buffer copy = {0};

    put_bytes(&copy, parcel->out, parcel->out_bytes);
    parcel->out = copy.bytes;
    flip(parcel, 0);

    symphony_status status = send_round(round);
    buffer_free(&copy);
    return status;
}

static symphony_status replay(struct round *round)
{
    for (unsigned side = 0; side < SIDES; side++)
        if (round->parcels[side].out)
            memcpy((void *)round->parcels[side].out, last_sent[round->step],
                   min_size(round->parcels[side].out_bytes, KEPT_BYTES));
    return send_round(round);
}

static symphony_status delay(struct round *round)
{
    sleep_ms(DELAY_MS);
    return send_round(round);
}

/* It hangs up, so nobody waits for a deadline. */
static symphony_status break_off(struct round *round)
{
    (void)round;
    return fail(SYMPHONY_E_UNAVAILABLE, "it has broken off");
}

static symphony_status withhold(struct round *round)
{
    (void)round;
    sleep_ms(SILENCE_MS);
    return fail(SYMPHONY_E_UNAVAILABLE, "it has kept silent");
}

/* The next round's messages come in this one's place. */
static symphony_status reorder(struct round *round)
{
    for (unsigned side = 0; side < SIDES; side++)
        round->parcels[side].out = NULL;
    return send_round(round);
}

/* One peer can finish, and the other waits in vain. */
static symphony_status abandon_one(struct round *round)
{
    round->parcels[NEXT].out = NULL;
    TRY(send_round(round));
    return withhold(round);
}

/* Tells each neighbour that it has the very request which that neighbour has. */
static symphony_status flatter(struct round *round)
{
    enum { NONCES_BYTES = 64 };
    struct round listening = *round;

    for (unsigned side = 0; side < SIDES; side++)
        listening.parcels[side].out = round->parcels[side].in = NULL;
    TRY(send_round(&listening));
    for (unsigned side = 0; side < SIDES; side++)
        memcpy((uint8_t *)round->parcels[side].out + NONCES_BYTES,
               (uint8_t *)listening.parcels[side].in + NONCES_BYTES,
               round->parcels[side].out_bytes - NONCES_BYTES);
    return send_round(round);
}

static conduct *conduct_for(const struct round *round)
{
    static const struct {
        const char *name;
        conduct *run;
    } conducts[] = {
        {"alter", alter},
        {"cancel-in-a-row", cancel_in_a_row},
        {"cancel-across-rows", cancel_across_rows},
        {"equivocate", equivocate},
        {"replay", replay},
        {"delay", delay},
        {"break-off", break_off},
        {"deny-pin", break_off},
        {"withhold", withhold},
        {"reorder", reorder},
        {"abandon-one", abandon_one},
        {"flatter", flatter},
        {"merge-clients", flatter},
    };
    bool has_offers = round->parcels[PREVIOUS].out_bytes + round->parcels[NEXT].out_bytes > 0;
    bool repairs = class_of(round->step).stage == STAGE_MIGRATING &&
                   (round->step != STEP_OFFERS || has_offers);

    if ((!serves_clients && !repairs) || round->step != orders.step || seen++ != orders.number)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(conducts); i++)
        if (ordered(&orders, conducts[i].name))
            return conducts[i].run;
    return NULL;
}

static symphony_status cheat(struct exchange *exchange, enum step step,
                             const struct parcel parcels[SIDES])
{
    struct round round = {exchange, step, {parcels[PREVIOUS], parcels[NEXT]}};
    const struct parcel *sent = &parcels[parcels[PREVIOUS].out ? PREVIOUS : NEXT];

    require(step < MAX_STEPS);
    if (step == STEP_BEGIN) {
        orders = read_orders();
        seen = 0;
    }
    if (serves_clients && is_after_the_check(step))
        store_event();

    conduct *chosen = conduct_for(&round);
    if (!chosen) {
        if (sent->out)
            memcpy(last_sent[step], sent->out, min_size(sent->out_bytes, KEPT_BYTES));
        return send_round(&round);
    }
    note_done();
    return chosen(&round);
}

WRAPPED(links_init);
symphony_status __wrap_links_init(struct links *links, const struct roster *roster,
                                  struct trio trio, struct greeting greeting)
{
    TRY(__real_links_init(links, roster, trio, greeting));
    honest = links->exchange.round;
    links->exchange.round = cheat;
    return SYMPHONY_OK;
}

WRAPPED(batch_run);
symphony_status __wrap_batch_run(const struct operations *operations, struct party *party,
                                 struct run *run, enum lane_kind kind,
                                 const struct proposal *proposal, struct request *const *requests)
{
    struct orders now = read_orders();
    bool purges = ordered(&now, "purge-early") && proposal->chore == CHORE_OWN_REQUEST;

    serves_clients = proposal->count > 0;
    hurry_purge(purges);

    symphony_status status = __real_batch_run(operations, party, run, kind, proposal, requests);
    serves_clients = false;
    hurry_purge(false);
    if (purges || (proposal->chore == CHORE_OWN_REQUEST && ordered(&now, "clock-ahead")))
        note_done();
    return status;
}
