#include "mpcd/daemon/chores.h"

#include <string.h>
#include <time.h>

#define FOUNDING_POLL_MS 25
#define HURRIED_TRIES 20
#define POLL_MS 1000
#define RETRY_MS 5000

/* After a follower has refused a purge, most likely because its own grace is longer. */
#define SWEEP_PAUSE_MS ((int64_t)60 * 60 * 1000)

/* A host leaves a chore for this long to each lower one that is up, so that they seldom collide. It
 * cannot leave it to them for good, since one of them may be the cheater. */
#define TURN_SECONDS 20

struct chores {
    struct daemon *daemon;
    size_t failures; /* each moves it on to another trio */
    int64_t next_try, next_sweep;
    uint64_t unfounded_since;     /* when it saw the table without a generation, or 0 */
    uint8_t last_purge[ID_BYTES]; /* in this sweep */
    bool refused;                 /* a purge of this sweep was */
};

static bool can_lead(struct host *host, const struct seat *seat)
{
    return seat->crew.party.number == LEADER && !seat_is_vacant(seat) &&
           !(trio_hosts(seat_trio(seat)) & ~table_reachable(host->table)) &&
           alarms_allow_work(&host->alarms, seat_trio(seat)) == SYMPHONY_OK;
}

static struct seat *choose_seat(const struct chores *chores)
{
    struct daemon *daemon = chores->daemon;

    for (size_t i = 0; i < daemon->seat_count; i++) {
        struct seat *seat = &daemon->seats[(chores->failures + i) % daemon->seat_count];

        if (can_lead(&daemon->host, seat))
            return seat;
    }
    return NULL;
}

/* Every request is answered in the end, if only because it has waited too long. */
static symphony_status carry_out(struct seat *seat, struct own_request own)
{
    struct completion completion;
    uint8_t name[ID_BYTES];

    randombytes_buf(name, sizeof name);

    struct request *request = request_of_cluster(own, name);
    if (!request)
        return out_of_memory();
    sem_init(&completion.done, 0, 0);
    request->completion = &completion;
    request->place = &seat->own_place;
    seat_wake(seat);

    symphony_status status = queue_add(&seat->crew.queue, request);
    if (status != SYMPHONY_OK)
        request_free(request);
    while (status == SYMPHONY_OK && sem_wait(&completion.done) != 0)
        continue;
    sem_destroy(&completion.done);
    return status == SYMPHONY_OK ? completion.status : status;
}

static bool find_purge(struct chores *chores, uint64_t now, uint8_t id[ID_BYTES])
{
    struct host *host = &chores->daemon->host;

    if (clock_ms() < chores->next_sweep || now < host->grace_seconds)
        return false;
    if (store_next_deleted(&host->store, now - host->grace_seconds + 1, chores->last_purge, id))
        return true;
    chores->next_sweep = clock_ms() + (chores->refused ? SWEEP_PAUSE_MS : 0);
    chores->refused = false;
    memset(chores->last_purge, 0, ID_BYTES);
    return false;
}

/* `now` is set back by the time that this host leaves to others. */
static bool find_chore(struct chores *chores, const struct ledger_standing *standing,
                       struct own_request *own)
{
    struct host *host = &chores->daemon->host;
    unsigned ahead = hosts_count(table_reachable(host->table) & (host_bit(host->number) - 1));
    uint64_t clock = (uint64_t)time(NULL), now = clock - (uint64_t)ahead * TURN_SECONDS;

    if (digest_is_zero(standing->generation)) {
        chores->unfounded_since = chores->unfounded_since ? chores->unfounded_since : clock;
        *own = (struct own_request){OPERATION_FOUND};
        return now >= chores->unfounded_since;
    }
    *own = (struct own_request){OPERATION_TICK};
    if (now >= standing->empty_entry_due)
        return true;
    own->operation = OPERATION_PURGE;
    return find_purge(chores, now, own->object);
}

/* Returns whether there may be more to do at once. */
static bool do_next(struct chores *chores, const struct ledger_standing *standing)
{
    struct own_request own;

    if (clock_ms() < chores->next_try || !standing->founded ||
        !find_chore(chores, standing, &own) ||
        table_may_change(chores->daemon->host.table) != SYMPHONY_OK)
        return false;

    struct seat *seat = choose_seat(chores);
    if (!seat)
        return false;

    symphony_status status = carry_out(seat, own);
    if (own.operation == OPERATION_PURGE &&
        (status == SYMPHONY_OK || status == SYMPHONY_E_MISMATCH)) {
        memcpy(chores->last_purge, own.object, ID_BYTES);
        chores->refused |= status != SYMPHONY_OK;
        return true;
    }
    if (status != SYMPHONY_OK) {
        /* A follower may only be a moment behind with the founding. */
        bool hurries = own.operation == OPERATION_FOUND && status == SYMPHONY_E_MISMATCH &&
                       chores->failures < HURRIED_TRIES;

        chores->failures++;
        chores->next_try = clock_ms() + (hurries ? 0 : RETRY_MS);
    }
    return false;
}

static void *run_chores(void *argument)
{
    struct chores *chores = argument;

    for (;;) {
        struct ledger_standing standing;

        table_standing(chores->daemon->host.table, &standing);
        if (!do_next(chores, &standing))
            sleep_ms(digest_is_zero(standing.generation) ? FOUNDING_POLL_MS : POLL_MS);
    }
    return NULL;
}

symphony_status chores_start(struct daemon *daemon)
{
    static struct chores chores;

    chores.daemon = daemon;
    return start_thread(run_chores, &chores, "mpcd-chores");
}
