#include "tests/ledger/scene.h"

struct scene scene;

static bool sent(unsigned from, unsigned to, struct buffer *message)
{
    enum ledger_message type = message_type(buffer_span(message));

    if (type == LEDGER_SEEDS)
        put_bytes(&scene.seeds_to[to], message->bytes, message->length);
    return !hosts_have(scene.muted, from) && !hosts_have(scene.barred[type], to);
}

static void decided(unsigned host, uint64_t tag, const struct ledger_verdict *verdict)
{
    struct reader outcome = reader_of(verdict->outcome);
    struct told *told = &scene.told[tag % MOST_TAGS];

    *told = (struct told){told->hosts | host_bit(host),
                          verdict->fate,
                          verdict->reason,
                          verdict->repeated,
                          verdict->read,
                          get_u64(&outcome)};
}

void scene_begin(unsigned hosts)
{
    buffer_free(&scene.change.body);
    for (unsigned host = 0; host < MAX_HOSTS; host++)
        buffer_free(&scene.seeds_to[host]);
    memset(&scene, 0, sizeof scene);
    world_begin(1, hosts);
    world.watchers = (struct watchers){sent, decided};
}

void scene_found(unsigned hosts)
{
    scene_begin(hosts);
    hosts_start(hosts);
    world_run(A_MOMENT);
    new_generation(draw_trio(hosts));
}

struct change *begin(unsigned trio)
{
    scene.tag++;
    change_begin(&scene.change, next_in_turn(trio, MAX_HOSTS - 1), trio, scene.tag, scene.tag);
    return &scene.change;
}

struct change *sign_write(unsigned trio, unsigned row, const char *text)
{
    struct change *change = begin(trio);

    change_read(change, next_in_turn(trio, MAX_HOSTS - 1), row);
    change_write(change, row, span_of_text(text));
    change_sign(change);
    return change;
}

const struct told *submit(unsigned hosts)
{
    struct told *told = &scene.told[scene.tag % MOST_TAGS];

    *told = (struct told){.fate = FATE_UNKNOWN};
    FOR_EACH_HOST (host, hosts)
        EXPECT_OK(change_submit(&scene.change, host, scene.tag));
    world_run(A_MOMENT);
    return told;
}

static void expect_applied(unsigned trio)
{
    const struct told *told = submit(trio);

    EXPECT(told->hosts == trio && told->fate == FATE_APPLIED && told->outcome == scene.tag,
           "the change was not acknowledged: %s", host_status(draw_host(trio)).text);
}

void write_row(unsigned trio, unsigned row, const char *text)
{
    sign_write(trio, row, text);
    expect_applied(trio);
}

void add_blocks(unsigned trio, unsigned row, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        write_row(trio, row, i % 2 ? "" : "comes and goes");
}

void new_generation(unsigned trio)
{
    generation_draw(&scene.drawn);
    EXPECT_OK(change_generation(begin(trio), &scene.drawn, trio));
    change_sign(&scene.change);
    expect_applied(trio);
}

bool has_row(unsigned host, unsigned row, const char *text)
{
    struct ledger_row found;

    host_row(host, row, &found);
    return span_equal(found.value, span_of_text(text));
}

bool was_sent_seed(unsigned host, enum seed_set set, unsigned seed)
{
    const struct buffer *sent_to = &scene.seeds_to[host];

    return sent_to->length > 0 && memmem(sent_to->bytes, sent_to->length,
                                         scene.drawn.sets[set].seeds[seed], LEDGER_SEED_BYTES);
}

/* What the keyring has must be right, and what it lacks must not be on the disk either. */
bool holds_seeds(unsigned host, const struct drawn *drawn, enum seed_set set)
{
    const struct ledger_seeds *held =
        ledger_find_seeds(ledger_keyring(world.host[host].ledger), drawn->name, set);
    struct ledger_seeds right[SEED_SETS];
    struct span stored = span_of_text("");

    generation_share(drawn, host, right);
    EXPECT(!held || memcmp(held, &right[set], sizeof *held) == 0, "host %u has false seeds", host);
    memory_disk_get(&world.host[host].disk, SHELF_SEEDS, digest_span(drawn->name), &stored);
    return held || memmem(stored.bytes, stored.length,
                          right[set].seeds[next_in_turn(right[set].held, host)], LEDGER_SEED_BYTES);
}

void consent(unsigned hosts, unsigned keeper)
{
    FOR_EACH_HOST (host, hosts) {
        ck_ok(ledger_consent(world.host[host].ledger, &(struct sequencing){.keeper = keeper}));
        host_wake(host);
    }
    world_run(1000);
}

void restart(unsigned host)
{
    host_stop(host);
    host_start(host);
    world_run(A_MOMENT);
}

static bool shelves_equal(unsigned a, unsigned b, enum ledger_shelf shelf)
{
    struct memory_disk *one = &world.host[a].disk, *other = &world.host[b].disk;
    struct span key, value, others;

    for (size_t i = 0; memory_disk_nth(one, shelf, i, &key, &value); i++)
        if (!memory_disk_get(other, shelf, key, &others) || !span_equal(value, others))
            return false;
    return one->counts[shelf] == other->counts[shelf];
}

void assert_alike(unsigned hosts)
{
    unsigned first = next_in_turn(hosts, MAX_HOSTS - 1);

    FOR_EACH_HOST (host, hosts) {
        ck_assert_msg(host_status(host).standing.may_serve, "%u: %s", host, host_status(host).text);
        ck_assert(digest_equal(host_status(host).root, host_status(first).root));
        ck_assert_uint_eq(world.host[host].disk.counts[SHELF_STAGED], 0);
        for (enum ledger_shelf shelf = 0; shelf < SHELF_STATE; shelf++)
            ck_assert_msg(shelves_equal(host, first, shelf), "shelf %d differs at %u", shelf, host);
    }
}

void assert_obstacle(unsigned host, enum ledger_reason reason, const char *words)
{
    struct ledger_status status = host_status(host);

    ck_assert_msg(status.obstacle == reason && strstr(status.text, words), "%d: %s",
                  status.obstacle, status.text);
}
