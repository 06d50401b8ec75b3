#include "tests/support/ring.h"

#include <stdlib.h>

#include "mpcd/primitive/engines.h"

#define STACK_BYTES ((size_t)1 << 20)

void post(struct seat *seat, unsigned side, enum step step, const void *bytes, size_t length)
{
    struct seat *to = &seat->ring->seats[neighbour(seat->run.party, side)];
    struct letter *letter = malloc(sizeof *letter + length);

    require(letter != NULL);
    *letter = (struct letter){.step = step, .length = length};
    memcpy(letter->bytes, bytes, length);
    STAILQ_INSERT_TAIL(&to->inbox[!side], letter, entry);
    to->waiting = false;
}

const struct letter *await(struct seat *seat, unsigned side)
{
    for (seat->given_up = false; STAILQ_EMPTY(&seat->inbox[side]) && !seat->given_up;) {
        seat->waiting = true;
        swapcontext(&seat->context, &seat->ring->scheduler);
    }
    return STAILQ_FIRST(&seat->inbox[side]);
}

static void discard(struct seat *seat, unsigned side)
{
    struct letter *letter = STAILQ_FIRST(&seat->inbox[side]);

    STAILQ_REMOVE_HEAD(&seat->inbox[side], entry);
    free(letter);
}

symphony_status collect(struct seat *seat, unsigned side, enum step step, void *bytes,
                        size_t length)
{
    const struct letter *letter = await(seat, side);

    if (!letter)
        return fail(SYMPHONY_E_UNAVAILABLE, "a peer is silent");
    if (letter->step != step || letter->length != length)
        return fail(SYMPHONY_E_CHEATED, "a peer is out of step");
    memcpy(bytes, letter->bytes, length);
    discard(seat, side);
    return SYMPHONY_OK;
}

symphony_status honest_round(struct seat *seat, enum step step, const struct parcel parcels[SIDES])
{
    for (unsigned side = 0; side < SIDES; side++)
        if (parcels[side].out)
            post(seat, side, step, parcels[side].out, parcels[side].out_bytes);
    for (unsigned side = 0; side < SIDES; side++)
        if (parcels[side].in)
            TRY(collect(seat, side, step, parcels[side].in, parcels[side].in_bytes));
    return SYMPHONY_OK;
}

static symphony_status take_part(struct exchange *exchange, enum step step,
                                 const struct parcel parcels[SIDES])
{
    struct seat *seat = (struct seat *)exchange;

    return seat->conduct(seat, step, parcels);
}

void ring_init(struct ring *ring)
{
    const struct kernel *kernel = NULL;

    for (unsigned party = 0; party < PARTIES; party++) {
        struct seat *seat = &ring->seats[party];

        kernel = kernel_available(party) ? kernel_available(party) : kernel;
        *seat = (struct seat){
            {take_part}, .ring = ring, .conduct = honest_round, .stack = malloc(STACK_BYTES)};
        run_open(&seat->run, party, kernel, &seat->exchange, ENGINES);
        for (unsigned side = 0; side < SIDES; side++)
            STAILQ_INIT(&seat->inbox[side]);
    }
}

void ring_use_kernel(struct ring *ring, const struct kernel *kernel)
{
    for (unsigned party = 0; party < PARTIES; party++)
        ring->seats[party].run.kernel = kernel;
}

void ring_free(struct ring *ring)
{
    for (unsigned party = 0; party < PARTIES; party++) {
        run_close(&ring->seats[party].run);
        free(ring->seats[party].stack);
    }
}

static struct seat *running;

static void play(void)
{
    struct seat *seat = running;

    seat->ring->body(&seat->run, seat->ring->context);
    seat->done = true;
}

static struct seat *next_to_run(struct ring *ring)
{
    struct seat *stuck = NULL;

    for (struct seat *seat = ring->seats; seat < ring->seats + PARTIES; seat++) {
        if (!seat->done && !seat->waiting)
            return seat;
        if (!seat->done && (!stuck || seat->conduct != honest_round))
            stuck = seat;
    }
    if (stuck) {
        stuck->given_up = true;
        stuck->waiting = false;
    }
    return stuck;
}

static void prepare(struct seat *seat)
{
    seat->done = seat->waiting = false;
    getcontext(&seat->context);
    seat->context.uc_stack = (stack_t){.ss_sp = seat->stack, .ss_size = STACK_BYTES};
    seat->context.uc_link = &seat->ring->scheduler;
    makecontext(&seat->context, play, 0);
}

void ring_run(struct ring *ring, void (*body)(struct run *run, void *context), void *context)
{
    ring->body = body;
    ring->context = context;
    for (unsigned party = 0; party < PARTIES; party++)
        prepare(&ring->seats[party]);
    while ((running = next_to_run(ring)))
        swapcontext(&ring->scheduler, &running->context);
    for (unsigned party = 0; party < PARTIES; party++)
        for (unsigned side = 0; side < SIDES; side++)
            while (!STAILQ_EMPTY(&ring->seats[party].inbox[side]))
                discard(&ring->seats[party], side);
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
