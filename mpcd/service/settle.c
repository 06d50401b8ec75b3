#include "mpcd/service/settle.h"

typedef uint8_t change_ids[MAX_OPEN_CHANGES][ID_BYTES];
typedef uint8_t change_states[MAX_OPEN_CHANGES];

static enum change_state state_of(struct abb *abb, struct store *store, const uint8_t *change)
{
    enum change_state state = CHANGE_PREPARED;

    abb_fail(abb, store_change_state(store, change, &state));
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

/* One round. Each neighbour gets answers to its own questions, so the lists need not agree. */
static void tell(struct abb *abb, struct store *store, const struct open_changes *ours,
                 change_ids asked[SIDES])
{
    change_states told[SIDES] = {0}, heard[SIDES];

    for (unsigned side = 0; side < SIDES; side++)
        for (size_t i = 0; i < MAX_OPEN_CHANGES && !sodium_is_zero(asked[side][i], ID_BYTES); i++)
            told[side][i] = (uint8_t)state_of(abb, store, asked[side][i]);
    swap(abb, STEP_TELL_CHANGES, (const uint8_t *[]){told[PREVIOUS], told[NEXT]},
         (uint8_t *[]){heard[PREVIOUS], heard[NEXT]}, sizeof(change_states));

    for (size_t i = 0; i < ours->count; i++) {
        enum change_state own = state_of(abb, store, ours->ids[i]);

        if (heard[PREVIOUS][i] > CHANGE_COMMITTED || heard[NEXT][i] > CHANGE_COMMITTED)
            abb_caught(abb, "a peer named a state that no change has");
        if (abb->status == SYMPHONY_OK)
            abb_fail(abb, advance(store, ours->ids[i], own, heard[PREVIOUS][i], heard[NEXT][i]));
    }
}

void settle(struct abb *abb, struct store *store)
{
    struct open_changes ours;
    change_ids asked[SIDES];

    abb_fail(abb, store_open_changes(store, &ours));
    swap(abb, STEP_ASK_CHANGES, (const uint8_t *[]){(uint8_t *)ours.ids, (uint8_t *)ours.ids},
         (uint8_t *[]){(uint8_t *)asked[PREVIOUS], (uint8_t *)asked[NEXT]}, sizeof(change_ids));
    tell(abb, store, &ours, asked); /* prepared changes are decided */
    tell(abb, store, &ours, asked); /* decided changes are closed */
}
