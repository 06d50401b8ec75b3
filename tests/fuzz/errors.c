#include "tests/fuzz/errors.h"

static struct reader left;
static enum step spoiled;

static symphony_status add_errors(struct player *player, enum step step,
                                  const struct parcel parcels[SIDES])
{
    for (unsigned side = 0; side < SIDES && step == spoiled; side++) {
        struct span error = get_span(&left, min_size(parcels[side].out_bytes, left.rest.length));

        if (parcels[side].out && (side == PREVIOUS || parcels[NEXT].out != parcels[PREVIOUS].out))
            xor_bytes((uint8_t *)parcels[side].out, error.bytes, error.length);
    }
    return honest_round(player, step, parcels);
}

void add_errors_to(struct player *cheater, enum step step, struct reader errors)
{
    left = errors;
    spoiled = step;
    cheater->conduct = add_errors;
}
