#include "mpcd/ledger/settle.h"

typedef uint8_t change_ids[MAX_OPEN_CHANGES][ID_BYTES];
typedef uint8_t change_states[MAX_OPEN_CHANGES];

static enum change_state state_of(struct run *run, struct store *store, const uint8_t *change)
{
    enum change_state state = CHANGE_PREPARED;

    run_fail(run, store_change_state(store, change, &state));
    return state;
}

static symphony_status advance(struct store *store, const uint8_t *change, enum change_state own,
                               unsigned previous, unsigned next)
{
    if (own != CHANGE_PREPARED && (previous != next || next == CHANGE_PREPARED))
        return SYMPHONY_OK;
    if (own != CHANGE_PREPARED)
        return next == own ? store_close_change(store, change) : store_decide(store, change, next);
    if (previous == CHANGE_RENOUNCED || next == CHANGE_RENOUNCED)
        return store_decide(store, change, CHANGE_RENOUNCED);
    return store_decide(store, change, CHANGE_COMMITTED);
}

struct settling {
    struct open_changes ours;
    change_ids asked[SIDES];
    change_states heard[SIDES];
    unsigned failed; /* a set of parties */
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
        if (run->status == SYMPHONY_OK &&
            advance(store, change, own, heard[PREVIOUS][i], heard[NEXT][i]) != SYMPHONY_OK)
            settling->failed |= 1U << run->party;
    }
}

static void note_peers_in(enum change_state state, const struct run *run, struct settling *settling)
{
    for (unsigned side = 0; side < SIDES && settling->ours.count > 0; side++)
        if (settling->heard[side][0] == state)
            settling->failed |= 1U << neighbour(run->party, side);
}

unsigned settle(struct run *run, struct store *store)
{
    struct settling settling = {0};
    const uint8_t *ours = (const uint8_t *)settling.ours.ids;

    run_fail(run, store_open_changes(store, &settling.ours));
    swap(run, STEP_ASK_CHANGES, (const uint8_t *[]){ours, ours},
         (uint8_t *[]){(uint8_t *)settling.asked[PREVIOUS], (uint8_t *)settling.asked[NEXT]},
         sizeof(change_ids));
    tell(run, store, &settling); /* prepared changes are decided */
    note_peers_in(CHANGE_RENOUNCED, run, &settling);
    tell(run, store, &settling); /* decided changes are closed */
    note_peers_in(CHANGE_PREPARED, run, &settling);
    return settling.failed;
}
