#include "mpcd/binary/secret.h"

#include <string.h>

struct secret secret_zeros(struct run *run, size_t length)
{
    size_t apart = round_up(length, sizeof(uint64_t));
    uint8_t *both = scratch_zeros(run, SIDES * apart);

    return (struct secret){{both, both + apart}, length};
}

struct secret secret_clone(struct run *run, struct secret x)
{
    return secret_join(run, x, (struct secret){0});
}

struct secret secret_join(struct run *run, struct secret x, struct secret y)
{
    struct secret joined = secret_zeros(run, x.length + y.length);

    secret_copy(joined, x);
    secret_copy(secret_after(joined, x.length), y);
    return joined;
}

struct secret secret_of_public(struct run *run, const void *bytes, size_t length)
{
    struct secret x = secret_zeros(run, length);

    secret_add_public(run, x, bytes, length);
    return x;
}

struct secret secret_random(struct run *run, size_t length)
{
    struct secret x = secret_zeros(run, length);

    for (unsigned side = 0; side < SIDES; side++)
        run->kernel->prg_xor(&run->prg[side], x.share[side], length);
    return x;
}

/*
 * The owner's two shares are a mask from its PRG with the previous party, and the masked value,
 * which it sends to the next party. The third share is zero. So nobody but the owner has a say.
 */
struct secret secret_input(struct run *run, unsigned owner, const uint8_t *value, size_t length)
{
    struct secret x = secret_zeros(run, length);
    struct parcel parcels[SIDES] = {0};

    if (run->party == owner) {
        run->kernel->prg_xor(&run->prg[PREVIOUS], x.share[PREVIOUS], length);
        memcpy(x.share[NEXT], value, length);
        xor_bytes(x.share[NEXT], x.share[PREVIOUS], length);
        parcels[NEXT] = (struct parcel){.out = x.share[NEXT], .out_bytes = length};
    } else if (run->party == neighbour(owner, NEXT)) {
        parcels[PREVIOUS] = (struct parcel){.in = x.share[PREVIOUS], .in_bytes = length};
    } else {
        run->kernel->prg_xor(&run->prg[NEXT], x.share[NEXT], length);
    }
    one_round(run, STEP_INPUT, parcels);
    return x;
}

void secret_copy(struct secret to, struct secret from)
{
    require(from.length <= to.length);
    for (unsigned side = 0; side < SIDES && from.length > 0; side++)
        memmove(to.share[side], from.share[side], from.length);
}

void secret_add(struct secret to, struct secret x)
{
    require(x.length <= to.length);
    for (unsigned side = 0; side < SIDES; side++)
        xor_bytes(to.share[side], x.share[side], x.length);
}

void secret_add_public(const struct run *run, struct secret to, const void *bytes, size_t length)
{
    require(length <= to.length);
    if (constant_side(run) < SIDES)
        xor_bytes(to.share[constant_side(run)], bytes, length);
}

void secret_wipe(struct secret x)
{
    for (unsigned side = 0; side < SIDES && x.length > 0; side++)
        memset(x.share[side], 0, x.length);
}

uint8_t *output(struct run *run, struct secret x)
{
    uint8_t *value = scratch(run, x.length);

    require(run->verified || run->status != SYMPHONY_OK);
    open_bytes(run, STEP_OUTPUT, value, (const uint8_t *[]){x.share[0], x.share[1]}, x.length);
    return value;
}
