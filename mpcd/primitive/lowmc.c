/*
 * Round key 0 is added first. Then each round is the S-boxes on the lowest 147 bits, a public
 * matrix, and that round's key. All but the S-boxes is linear, and is done on each share.
 */
#include "mpcd/primitive/lowmc.h"

#include <string.h>

#include "mpcd/binary/claim.h"
#include "mpcd/binary/rounds.h"

/* The bits of an S-box, from the lowest up. */
enum { C, B, A, SBOX_BITS };

static struct secret block_at(struct secret blocks, size_t i)
{
    return secret_part(blocks, i * LOWMC_BLOCK_BYTES, LOWMC_BLOCK_BYTES);
}

void lowmc_expand_key(const struct run *run, const struct lowmc *cipher, struct secret key,
                      struct secret schedule)
{
    require(8 * key.length == LOWMC_KEY_BITS);
    for (size_t round = 0; round <= cipher->rounds; round++) {
        struct secret round_key = block_at(schedule, round);

        for (unsigned side = 0; side < SIDES; side++)
            run->kernel->sum_columns(round_key.share[side], key.share[side],
                                     cipher->key_matrices[round].columns, LOWMC_KEY_BITS);
        if (round > 0)
            secret_add_public(run, round_key, cipher->constants[round - 1].bits, LOWMC_BLOCK_BYTES);
    }
}

/* One round. S(a, b, c) = (a + bc, a + b + ac, a + b + c + ab), in place in each lane. */
static void substitute(struct run *run, struct shared x)
{
    enum { LEFT_C, LEFT_B };
    enum { RIGHT_B, RIGHT_A };
    static const struct shape shape = {
        .left = 2,
        .right = 2,
        .covers = 3,
        .products = {{GF2, LEFT_B, RIGHT_A}, {GF2, LEFT_C, RIGHT_A}, {GF2, LEFT_C, RIGHT_B}},
    };

    struct shared a = part(x, A, 1), b = part(x, B, 1), c = part(x, C, 1);
    struct shared ab_ac_bc = reshare(run, local_mul(run, GF2, shared_join(run, PLANES(b, c, c)),
                                                    shared_join(run, PLANES(a, a, b))));

    claim(run, &shape, PLANES(c, b, b, a, ab_ac_bc));
    add_to(run, b, a);
    add_to(run, c, b);
    add_to(run, x, ab_ac_bc);
}

/* The protocol `vector`: blocks stay whole. Three of their bytes are eight S-boxes. */

#define SBOX_BYTES divide_up(LOWMC_SBOXES, 8)

/* Between bits 0, 3, ..., 21 and a byte. */
static uint8_t gather_thirds(uint32_t bits)
{
    bits &= 0x249249;
    bits = (bits | bits >> 2) & 0x0c30c3;
    bits = (bits | bits >> 4) & 0x00f00f;
    return (uint8_t)(bits | bits >> 8);
}

static uint32_t spread_thirds(uint32_t bits)
{
    bits = (bits | bits << 8) & 0x00f00f;
    bits = (bits | bits << 4) & 0x0c30c3;
    return (bits | bits << 2) & 0x249249;
}

static void read_sboxes(uint8_t *planes, size_t stride, const uint8_t *block)
{
    for (size_t at = 0; at < SBOX_BYTES; at++) {
        uint32_t bits = 0;

        memcpy(&bits, block + SBOX_BITS * at, SBOX_BITS);
        for (size_t j = 0; j < SBOX_BITS; j++)
            planes[j * stride + at] = gather_thirds(bits >> j);
    }
}

static void write_sboxes(uint8_t *block, const uint8_t *planes, size_t stride)
{
    for (size_t at = 0; at < SBOX_BYTES; at++) {
        uint32_t bits = 0, replaced = (1U << SBOX_BITS * min_size(8, LOWMC_SBOXES - 8 * at)) - 1;

        memcpy(&bits, block + SBOX_BITS * at, SBOX_BITS);
        bits &= ~replaced;
        for (size_t j = 0; j < SBOX_BITS; j++)
            bits |= spread_thirds(planes[j * stride + at]) << j & replaced;
        memcpy(block + SBOX_BITS * at, &bits, SBOX_BITS);
    }
}

static void substitute_blocks(struct run *run, struct secret blocks)
{
    struct scope scope = scope_enter(run);
    size_t count = blocks.length / LOWMC_BLOCK_BYTES;
    struct shared x = shared_new(run, SBOX_BITS, count * SBOX_BYTES);

    for (unsigned side = 0; side < SIDES; side++)
        for (size_t i = 0; i < count; i++)
            read_sboxes(x.share[side] + i * SBOX_BYTES, stride_of(x.width),
                        block_at(blocks, i).share[side]);
    substitute(run, x);
    for (unsigned side = 0; side < SIDES; side++)
        for (size_t i = 0; i < count; i++)
            write_sboxes(block_at(blocks, i).share[side], x.share[side] + i * SBOX_BYTES,
                         stride_of(x.width));
    scope_leave(run, scope);
}

static void add_key_to_blocks(const struct lowmc_batch *batch, size_t round)
{
    struct secret rest = batch->blocks;

    for (const struct lowmc_stretch *s = batch->stretches; s < batch->stretches + batch->count; s++)
        for (size_t i = 0; i < s->blocks; i++)
            secret_add(secret_take(&rest, LOWMC_BLOCK_BYTES), block_at(s->schedule, round));
    require(rest.length == 0);
}

void lowmc_by_vectors(struct run *run, const struct lowmc_batch *batch)
{
    struct secret blocks = batch->blocks;

    add_key_to_blocks(batch, 0);
    for (size_t round = 1; round <= batch->cipher->rounds; round++) {
        substitute_blocks(run, blocks);
        for (unsigned side = 0; side < SIDES; side++)
            for (size_t at = 0; at < blocks.length; at += LOWMC_BLOCK_BYTES)
                run->kernel->sum_columns(blocks.share[side] + at, blocks.share[side] + at,
                                         batch->cipher->layers[round - 1].columns,
                                         LOWMC_BLOCK_BITS);
        add_key_to_blocks(batch, round);
        verify_when_due(run);
    }
}

/* The protocol `m4r`: the state is 256 planes, with a lane for each block. */

static struct shared slice_blocks(struct run *run, struct secret blocks)
{
    size_t count = blocks.length / LOWMC_BLOCK_BYTES;
    struct shared state = shared_new(run, LOWMC_BLOCK_BITS, divide_up(count, 8));
    uint8_t *bytes = scratch_zeros(run, extent(8, state.width));

    for (unsigned side = 0; side < SIDES; side++) {
        for (size_t at = 0; at < LOWMC_BLOCK_BYTES; at++) {
            for (size_t i = 0; i < count; i++)
                bytes[i] = blocks.share[side][i * LOWMC_BLOCK_BYTES + at];
            run->kernel->slice(part(state, 8 * at, 8).share[side], bytes, stride_of(state.width));
        }
    }
    return state;
}

static void unslice_blocks(struct run *run, struct secret blocks, struct shared state)
{
    size_t count = blocks.length / LOWMC_BLOCK_BYTES;
    uint8_t *bytes = scratch(run, extent(8, state.width));

    for (unsigned side = 0; side < SIDES; side++) {
        for (size_t at = 0; at < LOWMC_BLOCK_BYTES; at++) {
            run->kernel->unslice(bytes, part(state, 8 * at, 8).share[side], stride_of(state.width));
            for (size_t i = 0; i < count; i++)
                blocks.share[side][i * LOWMC_BLOCK_BYTES + at] = bytes[i];
        }
    }
}

/* Where plane j of the state lies in the three planes in which all S-boxes are side by side. */
static struct secret sbox_lanes(struct shared x, size_t j)
{
    size_t width = x.width / LOWMC_SBOXES;

    return secret_part(plane_of(x, j % SBOX_BITS), j / SBOX_BITS * width, width);
}

static void substitute_planes(struct run *run, struct shared state)
{
    struct scope scope = scope_enter(run);
    struct shared x = shared_new(run, SBOX_BITS, LOWMC_SBOXES * state.width);

    for (size_t j = 0; j < SBOX_BITS * LOWMC_SBOXES; j++)
        secret_copy(sbox_lanes(x, j), plane_of(state, j));
    substitute(run, x);
    for (size_t j = 0; j < SBOX_BITS * LOWMC_SBOXES; j++)
        secret_copy(plane_of(state, j), sbox_lanes(x, j));
    scope_leave(run, scope);
}

/* Adds bit j of `key` to lanes `first` to `last` of plane j. */
static void add_to_lanes(uint64_t *plane, size_t words, const uint8_t *key, size_t first,
                         size_t last)
{
    uint64_t before = ~(UINT64_MAX << first % 64), after = ~(UINT64_MAX >> (63 - last % 64));

    for (size_t j = 0; j < LOWMC_BLOCK_BITS; j++, plane += words) {
        uint64_t bit = -(uint64_t)(key[j / 8] >> j % 8 & 1);

        for (size_t at = first / 64; at <= last / 64; at++)
            plane[at] ^= bit;
        plane[first / 64] ^= bit & before;
        plane[last / 64] ^= bit & after;
    }
}

static void add_key_to_planes(const struct lowmc_batch *batch, struct shared state, size_t round)
{
    size_t words = stride_of(state.width) / sizeof(uint64_t), first = 0;

    for (const struct lowmc_stretch *s = batch->stretches; s < batch->stretches + batch->count;
         first += s++->blocks) {
        require(s->blocks > 0 && first + s->blocks <= 8 * state.width);
        for (unsigned side = 0; side < SIDES; side++)
            add_to_lanes((uint64_t *)state.share[side], words,
                         block_at(s->schedule, round).share[side], first, first + s->blocks - 1);
    }
}

void lowmc_by_four_russians(struct run *run, const struct lowmc_batch *batch)
{
    struct scope scope = scope_enter(run);
    struct shared state = slice_blocks(run, batch->blocks);

    add_key_to_planes(batch, state, 0);
    for (size_t round = 1; round <= batch->cipher->rounds; round++) {
        substitute_planes(run, state);
        for (unsigned side = 0; side < SIDES; side++)
            run->kernel->four_russians(state.share[side], batch->cipher->layers[round - 1].strips,
                                       stride_of(state.width));
        add_key_to_planes(batch, state, round);
        verify_when_due(run);
    }
    unslice_blocks(run, batch->blocks, state);
    scope_leave(run, scope);
}
