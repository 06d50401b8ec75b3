/*
 * Messages from a cheater to a ledger in a cluster of four. The first byte chooses the state that
 * the ledger is in, and the rest is a list of blobs, each a message. Whatever they are, the three
 * honest hosts must name none of themselves. They must afterwards make a change too, unless one is
 * recovering: for that it needs the cheater's word (rule 27).
 */
#include "tests/fuzz/fuzz.h"
#include "tests/ledger/scene.h"

#define CHEATER 3
#define MOST_MESSAGES 8

enum state { AS_KEEPER, AS_VOTER, CATCHING_UP, RECOVERING, STATES };

static bool (*scene_sent)(unsigned from, unsigned to, struct buffer *message);

/* The same each time, so that the signatures in the seeds stay right. Returns the victim. */
static unsigned set_the_scene(enum state state)
{
    scene_found(FOUR);
    write_row(THREE, 1, "one");
    consent(FOUR, 0);
    if (state == AS_KEEPER || state == AS_VOTER) {
        scene.muted = host_bit(CHEATER);
        return state == AS_KEEPER ? 0 : 1;
    }
    host_stop(1);
    if (state == CATCHING_UP)
        add_blocks(FOUR & ~host_bit(1), 4, KEPT_BLOCKS + 1);
    else
        memory_disk_wipe(&world.host[1].disk);
    scene.muted = host_bit(CHEATER);
    host_start(1);
    world_run(3);
    return 1;
}

static bool collect(unsigned from, unsigned to, struct buffer *message)
{
    static unsigned counts[LEDGER_MESSAGES];
    struct buffer input = {0};

    put_blob(&input, buffer_span(message));
    if (counts[message_type(buffer_span(message))]++ < 12)
        for (enum state state = 0; state < STATES; state++)
            seed((uint8_t)state, buffer_span(&input));
    buffer_free(&input);
    return scene_sent(from, to, message);
}

void set_up(void)
{
    set_the_scene(RECOVERING);
    scene.muted = 0;
    scene_sent = world.watchers.sent;
    world.watchers.sent = collect;
    world_run(4 * SLOW_TICK_MS);
    scene.barred[LEDGER_BLOCK] = host_bit(CHEATER);
    write_row(THREE, 2, "two");
}

void fuzz(struct reader input)
{
    enum state state = get_u8(&input) % STATES;
    unsigned victim = set_the_scene(state);

    for (unsigned i = 0; i < MOST_MESSAGES && !input.failed && input.rest.length > 0; i++) {
        ledger_receive(world.host[victim].ledger, CHEATER, get_blob(&input), host_time(victim));
        host_wake(victim);
        world_run(1);
    }
    world_run(4 * SLOW_TICK_MS);
    if (state != RECOVERING)
        write_row(THREE, 3, "three");
    ck_assert_uint_eq(host_status(victim).cheaters & THREE, 0);
    for (enum seed_set set = 0; set < SEED_SETS; set++)
        ck_assert(!was_sent_seed(CHEATER, set, CHEATER));
}
