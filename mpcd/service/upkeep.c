#include "mpcd/service/upkeep.h"

#include <inttypes.h>
#include <string.h>

#include "mpcd/service/log.h"
#include "mpcd/service/settle.h"

#define PASS_INTERVAL_MS ((int64_t)24 * 60 * 60 * 1000)
#define PURGE_RETRY_MS ((int64_t)60 * 60 * 1000)

/* One party's word is enough for each. */
enum { WANTS_SETTLING = 1, WANTS_PASS = 2, HALTED = 4 };

void upkeep_begin(struct upkeep *upkeep)
{
    upkeep->mending = (struct mending){0};
    upkeep->comparing = true;
}

/* One round, which begins the run. */
static uint8_t pool_wishes(struct upkeep *upkeep, struct party *party, struct abb *abb)
{
    struct open_changes changes;
    uint8_t ours = 0, theirs[SIDES];

    abb_fail(abb, store_open_changes(&party->store, &changes));
    ours |= changes.count > 0 ? WANTS_SETTLING : 0;
    ours |= party->store.damaged || clock_ms() >= upkeep->next_pass ? WANTS_PASS : 0;
    ours |= alarms_count(&party->alarms) >= ALARMS_TO_HALT ? HALTED : 0;
    abb_begin(abb, (const uint8_t *[]){&ours, &ours},
              (uint8_t *[]){&theirs[PREVIOUS], &theirs[NEXT]}, 1);
    return ours | theirs[PREVIOUS] | theirs[NEXT];
}

static void end_pass(struct upkeep *upkeep, struct party *party, struct abb *abb)
{
    const struct mending *mending = &upkeep->mending;

    if (mending->repaired > 0) {
        log_line("the store lacked the latest version of %" PRIu64
                 " objects, which the peers have given it",
                 mending->repaired);
        audit_event(party->audit, "repair", mending->repaired);
    }
    if (mending->unmatched > 0)
        log_line("the three stores differ on %" PRIu64
                 " objects, which cannot be used; see 'Restore' in the operator's guide",
                 mending->unmatched);
    else
        abb_fail(abb, store_drop_damaged(&party->store));
    upkeep->repaired += mending->repaired;
    upkeep->unmatched = mending->unmatched;
    upkeep->next_pass = clock_ms() + PASS_INTERVAL_MS;
    upkeep->comparing = false;
}

void upkeep_run(struct upkeep *upkeep, struct party *party, struct abb *abb)
{
    uint8_t wishes = pool_wishes(upkeep, party, abb);

    if (wishes & WANTS_SETTLING)
        settle(abb, &party->store);
    if ((wishes & WANTS_PASS) && !upkeep->comparing) {
        party->store.damaged = false;
        upkeep_begin(upkeep);
    }

    /* Rule 12 holds for shares that go to a peer, too. The pass begins again after the halt. */
    if ((wishes & HALTED) && upkeep->comparing) {
        upkeep->comparing = false;
        upkeep->next_pass = 0;
    }
    if (upkeep->comparing)
        mend(abb, &party->store, &upkeep->mending);
    if (upkeep->comparing && upkeep->mending.done && abb->status == SYMPHONY_OK)
        end_pass(upkeep, party, abb);
    abb_end(abb);
}

bool upkeep_find_purge(struct upkeep *upkeep, struct party *party, uint8_t id[ID_BYTES])
{
    struct record record;
    bool due = store_expired(&party->store, NULL, party->grace_seconds, &record) == SYMPHONY_OK;

    if (due)
        memcpy(id, record.object.id, ID_BYTES);
    sodium_memzero(&record, sizeof record);

    /* One that is still there was refused by a peer, whose grace is longer. */
    if (!due || (memcmp(id, upkeep->last_purge, ID_BYTES) == 0 && clock_ms() < upkeep->next_retry))
        return false;
    memcpy(upkeep->last_purge, id, ID_BYTES);
    upkeep->next_retry = clock_ms() + PURGE_RETRY_MS;
    return true;
}
