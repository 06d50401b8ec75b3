#include "mpcd/migrate/settle.h"

typedef uint8_t change_ids[MAX_OPEN_CHANGES][ID_BYTES];
typedef uint8_t change_states[MAX_OPEN_CHANGES];

static enum change_state state_of(struct run *run, struct store *store, const uint8_t *change)
{
    enum change_state state = CHANGE_PREPARED;

    run_fail(run, released_change_state(store, change, &state));
    return state;
}

static symphony_status advance(struct store *store, const uint8_t *change, enum change_state own,
                               unsigned previous, unsigned next)
{
    if (own != CHANGE_PREPARED && (previous != next || next == CHANGE_PREPARED))
        return SYMPHONY_OK;
    if (own != CHANGE_PREPARED)
        return next == own ? released_close_change(store, change)
                           : released_decide(store, change, next);
    if (previous == CHANGE_RENOUNCED || next == CHANGE_RENOUNCED)
        return released_decide(store, change, CHANGE_RENOUNCED);
    return released_decide(store, change, CHANGE_COMMITTED);
}

struct settling {
    struct open_changes ours;
    change_ids asked[SIDES];
    change_states heard[SIDES];
    symphony_status written;
};

/* One round. Each neighbour gets answers to its own questions, so the lists need not agree. */
static void tell(struct run *run, struct store *store, struct settling *settling)
{
    change_states told[SIDES] = {0}, *heard = settling->heard;
    change_ids *asked = settling->asked;

    for (unsigned side = 0; side < SIDES; side++)
        for (size_t i = 0; i < MAX_OPEN_CHANGES && !sodium_is_zero(asked[side][i], ID_BYTES); i++)
            told[side][i] = (uint8_t)state_of(run, store, asked[side][i]);
    swap(run, STEP_TELL_CHANGES, (const uint8_t *[]){told[PREVIOUS], told[NEXT]},
         (uint8_t *[]){heard[PREVIOUS], heard[NEXT]}, sizeof(change_states));

    for (size_t i = 0; i < settling->ours.count; i++) {
        const uint8_t *change = settling->ours.ids[i];
        enum change_state own = state_of(run, store, change);

        if (heard[PREVIOUS][i] > CHANGE_COMMITTED || heard[NEXT][i] > CHANGE_COMMITTED)
            run_caught(run, "a peer named a state that no change has");
        if (run->status == SYMPHONY_OK && settling->written == SYMPHONY_OK)
            settling->written = advance(store, change, own, heard[PREVIOUS][i], heard[NEXT][i]);
    }
}

symphony_status released_settle(struct run *run, struct store *store)
{
    struct settling settling = {0};
    const uint8_t *ours = (const uint8_t *)settling.ours.ids;

    run_fail(run, released_open_changes(store, &settling.ours));
    swap(run, STEP_ASK_CHANGES, (const uint8_t *[]){ours, ours},
         (uint8_t *[]){(uint8_t *)settling.asked[PREVIOUS], (uint8_t *)settling.asked[NEXT]},
         sizeof(change_ids));
    tell(run, store, &settling); /* prepared changes are decided */
    tell(run, store, &settling); /* decided changes are closed */
    return settling.written;
}
