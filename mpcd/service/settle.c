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

struct settling {
    struct open_changes ours;
    change_ids asked[SIDES];
    change_states heard[SIDES];
    unsigned failed; /* a set of parties */
};

/* One round. Each neighbour gets answers to its own questions, so the lists need not agree. */
static void tell(struct abb *abb, struct store *store, struct settling *settling)
{
    change_states told[SIDES] = {0}, *heard = settling->heard;
    change_ids *asked = settling->asked;

    for (unsigned side = 0; side < SIDES; side++)
        for (size_t i = 0; i < MAX_OPEN_CHANGES && !sodium_is_zero(asked[side][i], ID_BYTES); i++)
            told[side][i] = (uint8_t)state_of(abb, store, asked[side][i]);
    swap(abb, STEP_TELL_CHANGES, (const uint8_t *[]){told[PREVIOUS], told[NEXT]},
         (uint8_t *[]){heard[PREVIOUS], heard[NEXT]}, sizeof(change_states));

    for (size_t i = 0; i < settling->ours.count; i++) {
        const uint8_t *change = settling->ours.ids[i];
        enum change_state own = state_of(abb, store, change);

        if (heard[PREVIOUS][i] > CHANGE_COMMITTED || heard[NEXT][i] > CHANGE_COMMITTED)
            abb_caught(abb, "a peer named a state that no change has");
        if (abb->status == SYMPHONY_OK &&
            advance(store, change, own, heard[PREVIOUS][i], heard[NEXT][i]) != SYMPHONY_OK)
            settling->failed |= 1U << abb->party;
    }
}

static void note_peers_in(enum change_state state, const struct abb *abb, struct settling *settling)
{
    for (unsigned side = 0; side < SIDES && settling->ours.count > 0; side++)
        if (settling->heard[side][0] == state)
            settling->failed |= 1U << neighbour(abb->party, side);
}

unsigned settle(struct abb *abb, struct store *store)
{
    struct settling settling = {0};
    const uint8_t *ours = (const uint8_t *)settling.ours.ids;

    abb_fail(abb, store_open_changes(store, &settling.ours));
    swap(abb, STEP_ASK_CHANGES, (const uint8_t *[]){ours, ours},
         (uint8_t *[]){(uint8_t *)settling.asked[PREVIOUS], (uint8_t *)settling.asked[NEXT]},
         sizeof(change_ids));
    tell(abb, store, &settling); /* prepared changes are decided */
    note_peers_in(CHANGE_RENOUNCED, abb, &settling);
    tell(abb, store, &settling); /* decided changes are closed */
    note_peers_in(CHANGE_PREPARED, abb, &settling);
    return settling.failed;
}
