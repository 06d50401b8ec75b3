/* What one party sends while the others mend their stores of version 1: the input is added to it.
 */
#include <stdio.h>

#include "mpcd/migrate/mend.h"
#include "tests/fuzz/errors.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/released_rows.h"

static const enum step STEPS[] = {STEP_BEGIN, STEP_INVENTORY, STEP_OFFERS};

static struct ring ring;
static struct store stores[PARTIES];
static struct dealt key;

void set_up(void)
{
    ring_init(&ring);
    key = deal_released(1, 1, span_of_text("sixteen bytes..."));
    for (unsigned party = 0; party < PARTIES; party++) {
        char name[32];

        snprintf(name, sizeof name, "released%u", party);
        open_released_store(&stores[party], name, party);
    }
    for (size_t i = 0; i < COUNT_OF(STEPS); i++)
        seed((uint8_t)i, (struct span){(const uint8_t[]){0, 0, 1}, 3});
}

static void run_mend(struct run *run, void *context)
{
    (void)context;
    run->status = SYMPHONY_OK;
    run_begin(run, NULL, NULL, 0);
    released_mend(run, &stores[run->party], &(struct mending){0});
    run_end(run);
}

void fuzz(struct reader input)
{
    enum step step = STEPS[get_u8(&input) % COUNT_OF(STEPS)];
    unsigned cheater = get_u8(&input) % PARTIES, lost = neighbour(cheater, NEXT);
    struct released_record record;

    for (unsigned party = 0; party < PARTIES; party++) {
        ring.players[party].conduct = honest_round;
        ck_ok(database_run(stores[party].database, "DELETE FROM objects", NULL, NULL, NULL));
        ck_ok(released_install(&stores[party], &key.of[party], party != lost));
    }
    add_errors_to(&ring.players[cheater], step, input);
    ring_run(&ring, run_mend, NULL);
    if (released_get(&stores[lost], key.of->object.id, &record) == SYMPHONY_OK)
        ck_assert_mem_eq(record.shares, key.of[lost].shares, sizeof record.shares);
}
