#include "mpcd/prime/engine.h"

#include "mpcd/prime/check.h"

static size_t bytes_on_tapes(const struct run *run)
{
    size_t bytes = 0;

    for (size_t id = 0; id < FIELD_LIMIT; id++)
        bytes += tape_bytes(&tapes_of(run)->of[id]);
    return bytes;
}

/* One field after another, each with coins of its own. */
static void check(struct run *run)
{
    for (size_t id = 0; id < FIELD_LIMIT; id++) {
        struct prime_tape *tape = &tapes_of(run)->of[id];

        if (run->status == SYMPHONY_OK && tape_bytes(tape) > 0)
            check_tape(run, tape);
        tape_wipe(tape);
    }
}

static void end(struct run *run)
{
    for (size_t id = 0; id < FIELD_LIMIT; id++)
        tape_wipe(&tapes_of(run)->of[id]);
}

static void release(struct run *run, bool keeps_stock)
{
    (void)keeps_stock;
    for (size_t id = 0; id < FIELD_LIMIT; id++)
        tape_free(&tapes_of(run)->of[id]);
}

const struct engine PRIME_ENGINE = {.state_bytes = sizeof(struct prime_tapes),
                                    .claimed_bytes = bytes_on_tapes,
                                    .check = check,
                                    .end = end,
                                    .release = release};
