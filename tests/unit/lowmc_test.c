/* Both protocols of LowMC, in each kernel set, equal the cipher's definition. */
#include "mpcd/primitive/lowmc.h"
#include "tests/support/ring.h"

#define KEY_BYTES (LOWMC_KEY_BITS / 8)
#define KEYS 3
#define MOST_BLOCKS 300

static void (*const PROTOCOLS[])(struct run *, const struct lowmc_batch *) = {
    lowmc_by_vectors, lowmc_by_four_russians};

/* The keys take turns, each for a stretch of blocks. */
static struct {
    const struct lowmc *cipher;
    size_t protocol, blocks, stretch;
    uint8_t keys[KEYS][KEY_BYTES];
    uint8_t plain[MOST_BLOCKS][LOWMC_BLOCK_BYTES], expected[MOST_BLOCKS][LOWMC_BLOCK_BYTES];
} trial;

static void encipher(struct run *run, void *context)
{
    (void)context;
    run_begin(run, NULL, NULL, 0);

    size_t count = divide_up(trial.blocks, trial.stretch);
    struct lowmc_stretch *stretches = scratch(run, count * sizeof *stretches);
    for (size_t i = 0; i < count; i++) {
        stretches[i].schedule = secret_zeros(run, lowmc_schedule_bytes(trial.cipher));
        stretches[i].blocks = min_size(trial.stretch, trial.blocks - i * trial.stretch);
        lowmc_expand_key(run, trial.cipher, share_of(run, trial.keys[i % KEYS], KEY_BYTES),
                         stretches[i].schedule);
    }

    struct secret blocks = share_of(run, trial.plain, trial.blocks * LOWMC_BLOCK_BYTES);
    PROTOCOLS[trial.protocol](run, &(struct lowmc_batch){trial.cipher, blocks, stretches, count});
    assert_opens_to(run, blocks, trial.expected);
}

/* The three parties have different kernel sets. */
static void run_trial(void)
{
    struct ring ring;

    ring_init(&ring);
    ring_run(&ring, encipher, NULL);
    ring_free(&ring);
}

/* What the designers' program gives for the key 1 and the block 0xffd5, low word first. */
static const struct {
    const struct lowmc *cipher;
    uint64_t block[4];
} KNOWN[] = {
    {&LOWMC_13, {0xe2b46dc4de322d79, 0x16d589f2ace0604b, 0x6fb5c613c5e46db7, 0x3276676ff050d9fb}},
    {&LOWMC_20, {0x9e673ffae182e6ef, 0x07c7600dbc09fe54, 0x11c89e815b69f833, 0xb958afcbb3b2f064}},
};

START_TEST(each_instance_is_the_one_that_the_designers_draw)
{
    trial = (__typeof__(trial)){KNOWN[_i / 2].cipher, (size_t)_i % 2, 1, 1, {{1}}, {{0xd5, 0xff}}};
    memcpy(trial.expected, KNOWN[_i / 2].block, LOWMC_BLOCK_BYTES);
    run_trial();
}
END_TEST

static unsigned bit_of(const uint8_t *bytes, size_t at)
{
    return bytes[at / 8] >> at % 8 & 1U;
}

static void add_product(uint8_t *sum, const struct column *columns, const uint8_t *x, size_t bits)
{
    for (size_t j = 0; j < bits; j++)
        if (bit_of(x, j))
            xor_bytes(sum, columns[j].bits, LOWMC_BLOCK_BYTES);
}

static void substitute(uint8_t *x)
{
    static const uint8_t sbox[] = {0, 1, 3, 6, 7, 4, 5, 2};

    for (size_t at = 0; at < 3 * LOWMC_SBOXES; at += 3) {
        unsigned in = bit_of(x, at) | bit_of(x, at + 1) << 1 | bit_of(x, at + 2) << 2;

        for (size_t j = 0; j < 3; j++)
            x[(at + j) / 8] ^= (uint8_t)(((in ^ sbox[in]) >> j & 1) << (at + j) % 8);
    }
}

static void encipher_in_clear(const struct lowmc *cipher, const uint8_t *key, uint8_t *x)
{
    add_product(x, cipher->key_matrices[0].columns, key, LOWMC_KEY_BITS);
    for (size_t round = 0; round < cipher->rounds; round++) {
        struct column next = cipher->constants[round];

        substitute(x);
        add_product(next.bits, cipher->layers[round].columns, x, LOWMC_BLOCK_BITS);
        add_product(next.bits, cipher->key_matrices[round + 1].columns, key, LOWMC_KEY_BITS);
        memcpy(x, next.bits, LOWMC_BLOCK_BYTES);
    }
}

/* Around a byte, a word and a register of lanes, with keys that change inside those and between. */
static const size_t SHAPES[][2] = {{7, 1},    {8, 8},     {9, 2},     {64, 63},
                                   {129, 64}, {256, 256}, {257, 130}, {MOST_BLOCKS, 37}};

START_TEST(blocks_under_several_keys_share_their_rounds)
{
    fill_random(&trial, sizeof trial);
    trial.cipher = &LOWMC_13;
    trial.protocol = (size_t)_i % 2;
    trial.blocks = SHAPES[_i / 2][0];
    trial.stretch = SHAPES[_i / 2][1];
    memcpy(trial.expected, trial.plain, sizeof trial.plain);
    for (size_t i = 0; i < trial.blocks; i++)
        encipher_in_clear(trial.cipher, trial.keys[i / trial.stretch % KEYS], trial.expected[i]);
    run_trial();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_instance_is_the_one_that_the_designers_draw, 0,
                        2 * COUNT_OF(KNOWN));
    tcase_add_loop_test(tests, blocks_under_several_keys_share_their_rounds, 0,
                        2 * COUNT_OF(SHAPES));
}
