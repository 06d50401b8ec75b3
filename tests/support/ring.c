#include "tests/support/ring.h"

#include <stdlib.h>

#include "mpcd/primitive/engines.h"

#define STACK_BYTES ((size_t)1 << 20)

void post(struct player *player, unsigned side, enum step step, const void *bytes, size_t length)
{
    struct player *to = &player->ring->players[neighbour(player->run.party, side)];
    struct letter *letter = malloc(sizeof *letter + length);

    require(letter != NULL);
    *letter = (struct letter){.step = step, .length = length};
    memcpy(letter->bytes, bytes, length);
    STAILQ_INSERT_TAIL(&to->inbox[!side], letter, entry);
    to->waiting = false;
}

const struct letter *await(struct player *player, unsigned side)
{
    for (player->given_up = false; STAILQ_EMPTY(&player->inbox[side]) && !player->given_up;) {
        player->waiting = true;
        swapcontext(&player->context, &player->ring->scheduler);
    }
    return STAILQ_FIRST(&player->inbox[side]);
}

static void discard(struct player *player, unsigned side)
{
    struct letter *letter = STAILQ_FIRST(&player->inbox[side]);

    STAILQ_REMOVE_HEAD(&player->inbox[side], entry);
    free(letter);
}

symphony_status collect(struct player *player, unsigned side, enum step step, void *bytes,
                        size_t length)
{
    const struct letter *letter = await(player, side);

    if (!letter)
        return fail(SYMPHONY_E_UNAVAILABLE, "a peer is silent");
    if (letter->step != step || letter->length != length)
        return fail(SYMPHONY_E_CHEATED, "a peer is out of step");
    memcpy(bytes, letter->bytes, length);
    discard(player, side);
    return SYMPHONY_OK;
}

symphony_status honest_round(struct player *player, enum step step,
                             const struct parcel parcels[SIDES])
{
    for (unsigned side = 0; side < SIDES; side++)
        if (parcels[side].out)
            post(player, side, step, parcels[side].out, parcels[side].out_bytes);
    for (unsigned side = 0; side < SIDES; side++)
        if (parcels[side].in)
            TRY(collect(player, side, step, parcels[side].in, parcels[side].in_bytes));
    return SYMPHONY_OK;
}

static symphony_status take_part(struct exchange *exchange, enum step step,
                                 const struct parcel parcels[SIDES])
{
    struct player *player = (struct player *)exchange;

    return player->conduct(player, step, parcels);
}

void ring_init(struct ring *ring)
{
    const struct kernel *kernel = NULL;

    for (unsigned party = 0; party < PARTIES; party++) {
        struct player *player = &ring->players[party];

        kernel = kernel_available(party) ? kernel_available(party) : kernel;
        *player = (struct player){
            {take_part}, .ring = ring, .conduct = honest_round, .stack = malloc(STACK_BYTES)};
        run_open(&player->run, party, kernel, &player->exchange, ENGINES);
        for (unsigned side = 0; side < SIDES; side++)
            STAILQ_INIT(&player->inbox[side]);
    }
}

void ring_use_kernel(struct ring *ring, const struct kernel *kernel)
{
    for (unsigned party = 0; party < PARTIES; party++) {
        ring->players[party].run.kernel = kernel;
        ring->players[party].run.prime_kernel = prime_kernel_beside(kernel);
    }
}

void ring_free(struct ring *ring)
{
    for (unsigned party = 0; party < PARTIES; party++) {
        run_close(&ring->players[party].run);
        free(ring->players[party].stack);
    }
}

static struct player *running;

static void play(void)
{
    struct player *player = running;

    player->ring->body(&player->run, player->ring->context);
    player->done = true;
}

static struct player *next_to_run(struct ring *ring)
{
    struct player *stuck = NULL;

    for (struct player *player = ring->players; player < ring->players + PARTIES; player++) {
        if (!player->done && !player->waiting)
            return player;
        if (!player->done && (!stuck || player->conduct != honest_round))
            stuck = player;
    }
    if (stuck) {
        stuck->given_up = true;
        stuck->waiting = false;
    }
    return stuck;
}

static void prepare(struct player *player)
{
    player->done = player->waiting = false;
    getcontext(&player->context);
    player->context.uc_stack = (stack_t){.ss_sp = player->stack, .ss_size = STACK_BYTES};
    player->context.uc_link = &player->ring->scheduler;
    makecontext(&player->context, play, 0);
}

void ring_run(struct ring *ring, void (*body)(struct run *run, void *context), void *context)
{
    ring->body = body;
    ring->context = context;
    for (unsigned party = 0; party < PARTIES; party++)
        prepare(&ring->players[party]);
    while ((running = next_to_run(ring)))
        swapcontext(&ring->scheduler, &running->context);
    for (unsigned party = 0; party < PARTIES; party++)
        for (unsigned side = 0; side < SIDES; side++)
            while (!STAILQ_EMPTY(&ring->players[party].inbox[side]))
                discard(&ring->players[party], side);
}

struct secret share_of(struct run *run, const void *value, size_t length)
{
    struct secret x = secret_zeros(run, length);

    add_zero_share(run, x.share[PREVIOUS], length);
    pass(run, STEP_INPUT, PREVIOUS, x.share[PREVIOUS], x.share[NEXT], length);
    secret_add_public(run, x, value, length);
    return x;
}

void assert_opens_to(struct run *run, struct secret x, const void *expected)
{
    ck_ok(verify(run));
    ck_assert_mem_eq(output(run, x), expected, x.length);
    ck_ok(run_status(run));
}

bool opened_to_the_cheater;

symphony_status split_the_last_coin(struct player *player, enum step step,
                                    const struct parcel parcels[SIDES])
{
    static bool masked;

    if (masked && step == STEP_COIN)
        *(uint8_t *)parcels[NEXT].out ^= 1;
    masked = step == STEP_MASK;
    TRY(honest_round(player, step, parcels));
    for (unsigned side = 0; side < SIDES && step == STEP_COMPARE_VIEWS; side++)
        memcpy(parcels[side].in, parcels[side].out, parcels[side].in_bytes);
    opened_to_the_cheater |= step == STEP_OPEN_MASKED;
    return SYMPHONY_OK;
}
