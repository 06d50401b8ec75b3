/* The 64 bits of a Keccak lane are 64 gates already, so a state needs no slicing. */
#include "mpcd/primitive/keccak.h"

#include "mpcd/binary/check.h"
#include "mpcd/binary/rounds.h"

#define ROUNDS 24
#define LANES 25

static uint64_t rotate_left(uint64_t x, size_t by)
{
    return x << by % 64 | x >> (64 - by % 64) % 64;
}

/* Lane (x, y) is at x + 5 y. These three steps are linear, and are done on each share. */
static void theta_rho_pi(uint64_t a[LANES])
{
    uint64_t columns[5] = {0};

#pragma GCC unroll 25
    for (size_t i = 0; i < LANES; i++)
        columns[i % 5] ^= a[i];
#pragma GCC unroll 25
    for (size_t i = 0; i < LANES; i++)
        a[i] ^= columns[(i + 4) % 5] ^ rotate_left(columns[(i + 1) % 5], 1);

    uint64_t moving = a[1];
    size_t x = 1, y = 0;
#pragma GCC unroll 24
    for (size_t t = 0; t < LANES - 1; t++) {
        size_t next_y = (2 * x + 3 * y) % 5;
        uint64_t displaced = a[y + 5 * next_y];

        a[y + 5 * next_y] = rotate_left(moving, (t + 1) * (t + 2) / 2);
        moving = displaced;
        x = y;
        y = next_y;
    }
}

/* One round: a[x] += (a[x + 1] + 1) a[x + 2]. */
static void chi(struct run *run, struct shared all)
{
    struct scope scope = scope_enter(run);
    struct shared next = shared_new(run, 1, all.width), after = shared_new(run, 1, all.width);

    for (unsigned side = 0; side < SIDES; side++) {
        const uint64_t *a = (const uint64_t *)all.share[side];

        for (size_t row = 0; row < all.width / sizeof *a; row += 5) {
#pragma GCC unroll 5
            for (size_t x = 0; x < 5; x++) {
                ((uint64_t *)next.share[side])[row + x] = a[row + (x + 1) % 5];
                ((uint64_t *)after.share[side])[row + x] = a[row + (x + 2) % 5];
            }
        }
    }
    add_constant(run, next, 1);
    add_to(run, all, mul(run, GF2, next, after));
    scope_leave(run, scope);
}

/* The next round constant, from the shift register of FIPS 202, 3.2.5. */
static uint64_t round_constant(unsigned *lfsr)
{
    uint64_t constant = 0;

    for (size_t j = 0; j < 7; j++) {
        constant |= (uint64_t)(*lfsr & 1) << ((1U << j) - 1);
        *lfsr = *lfsr << 1 ^ (*lfsr >> 7) * 0x171;
    }
    return constant;
}

void keccak_f(struct run *run, const struct secret *states, size_t count)
{
    if (count == 0)
        return;

    struct scope scope = scope_enter(run);
    struct shared all = shared_new(run, 1, count * KECCAK_BYTES);
    struct secret bytes = plane_of(all, 0);
    unsigned lfsr = 1;

    for (size_t i = 0; i < count; i++)
        secret_copy(secret_after(bytes, i * KECCAK_BYTES), states[i]);
    for (size_t round = 0; round < ROUNDS; round++) {
        uint64_t iota = round_constant(&lfsr);

        for (unsigned side = 0; side < SIDES; side++)
            for (size_t i = 0; i < count; i++)
                theta_rho_pi((uint64_t *)all.share[side] + i * LANES);
        chi(run, all);
        for (size_t i = 0; i < count; i++)
            secret_add_public(run, secret_after(bytes, i * KECCAK_BYTES), &iota, sizeof iota);
        verify_when_due(run);
    }
    for (size_t i = 0; i < count; i++)
        secret_copy(states[i], secret_part(bytes, i * KECCAK_BYTES, KECCAK_BYTES));
    scope_leave(run, scope);
}
