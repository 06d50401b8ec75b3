/* Attempts at a migration, which each host goes through at its own pace, or not to the end. */
#include "tests/ledger/story.h"

enum stage { STAGE_BEGIN, STAGE_ADD, STAGE_FINISH, STAGE_OVER };

static struct {
    uint8_t cluster[ID_BYTES];
    const struct drawn *drawn;
    enum stage stages[MAX_HOSTS];
    unsigned starts[MAX_HOSTS];
} attempt;

void migrator_begin(void)
{
    attempt.drawn = NULL;
    FOR_EACH_HOST (host, world.hosts)
        world.host[host].settings.has_released_rows = true;
}

/* It takes all three to draw the seeds, and one that has a table takes no part. */
static void draw_attempt(void)
{
    if (hosts_up() != world.hosts || story.drawn_count >= MOST_DRAWN - 8)
        return;
    FOR_EACH_HOST (host, world.hosts)
        if (world.host[host].ledger->pledges.founded)
            return;
    trace("a new attempt");
    attempt.drawn = &story.drawn[story.drawn_count];
    generation_draw(&story.drawn[story.drawn_count++]);
    draw_bytes(attempt.cluster, ID_BYTES);
    FOR_EACH_HOST (host, world.hosts) {
        attempt.stages[host] = STAGE_BEGIN;
        attempt.starts[host] = world.host[host].starts;
    }
}

static symphony_status add_rows(struct ledger *ledger)
{
    struct ledger_row rows[STILL_ROWS];

    for (unsigned i = 0; i < STILL_ROWS; i++) {
        rows[i] = (struct ledger_row){.value = id_span(attempt.cluster)};
        row_key(LOGS + NAMES + i, rows[i].key);
        memcpy(rows[i].generation, attempt.drawn->name, DIGEST_BYTES);
    }
    return ledger_migration_add(ledger, rows, STILL_ROWS);
}

static symphony_status take_step(unsigned host)
{
    struct ledger *ledger = world.host[host].ledger;
    struct ledger_seeds sets[SEED_SETS];
    uint8_t root[DIGEST_BYTES];

    trace("host %u takes step %d of the attempt", host, attempt.stages[host]);
    host_wake(host);
    if (attempt.stages[host] == STAGE_ADD)
        return add_rows(ledger);
    if (attempt.stages[host] == STAGE_FINISH)
        return ledger_migration_finish(ledger, root);
    generation_share(attempt.drawn, host, sets);
    return ledger_migration_begin(ledger, attempt.cluster, &attempt.drawn->generation, sets);
}

/* A host that is told to drop its old rows must be able to rely on the two others. */
static void check_all_applied(void)
{
    FOR_EACH_HOST (host, hosts_up() & honest_hosts()) {
        struct ledger_status status = host_status(host);

        EXPECT(!status.standing.founded || status.rows >= STILL_ROWS, "an empty table is founded");
        FOR_EACH_HOST (other, status.all_applied ? hosts_up() & honest_hosts() : 0)
            EXPECT(world.host[other].ledger->pledges.founded, "host %u has not applied", other);
    }
}

void migrator_acts(unsigned eagerness)
{
    if (chance(eagerness))
        draw_attempt();
    FOR_EACH_HOST (host, attempt.drawn ? hosts_up() : 0)
        if (attempt.stages[host] != STAGE_OVER && attempt.starts[host] == world.host[host].starts &&
            (eagerness % 100 == 0 || chance(70)))
            attempt.stages[host] =
                take_step(host) == SYMPHONY_OK ? attempt.stages[host] + 1 : STAGE_OVER;
    check_all_applied();
}
