#include "pkcs11/slot.h"

#include <stdlib.h>

#include "client/lookout.h"

/* The slot that is listed if the cluster has never answered. It stays valid from then on. */
#define STAND_IN 1

/* After a wait in vain, brief callers do not ask for this many times as long. A refusal is quick,
 * so a cluster that was only stopped is seen as soon as it is back. */
#define REST_FACTOR 4
#define MOST_REST_MS 8000

static struct slots {
    symphony_client *lookout;

    /* Under `tables`. */
    struct slot *all[SLOT_IDS];
    CK_SLOT_ID empty; /* where a new token can be made, or 0 */
    bool asked, missing, stood_in;
    int64_t rest_ends;
    bool announced[SLOT_IDS]; /* whether it had a token at its last event */
} slots;

const struct meanings TOKEN_MEANINGS = {CKR_PIN_INCORRECT, CKR_PIN_LEN_RANGE, CKR_FUNCTION_REJECTED,
                                        CKR_USER_PIN_NOT_INITIALIZED};

static void slot_free(struct slot *slot)
{
    symphony_close(slot->client);
    lock_destroy(&slot->lock);
    free(slot);
}

/* What the child of a fork finds here is its parent's, and is left alone. */
CK_RV slots_start(void)
{
    slots = (struct slots){0};
    return translate(lookout_open(module.client, &slots.lookout), &TOKEN_MEANINGS);
}

void slots_visit(void (*visit)(struct slot *slot))
{
    for (CK_SLOT_ID id = 1; id < SLOT_IDS; id++)
        if (slots.all[id])
            visit(slots.all[id]);
}

void slots_stop(void)
{
    slots_visit(slot_free);
    symphony_close(slots.lookout);
    slots = (struct slots){0};
}

void count_sessions(const struct slot *slot, CK_ULONG *all, CK_ULONG *writing)
{
    LOCKED(&module.tables);

    *all = slot ? slot->open_sessions : 0;
    *writing = slot ? slot->writing_sessions : 0;
}

static CK_RV add_slot(const symphony_token_info *token)
{
    LOCKED(&module.tables);

    if (token->slot == 0 || token->slot >= SLOT_IDS || slots.all[token->slot])
        return CKR_OK;

    struct slot *slot = malloc(sizeof *slot);
    REQUIRE(slot, CKR_HOST_MEMORY);
    *slot = (struct slot){token->slot};

    CK_RV rv = lock_create(&slot->lock);
    if (rv != CKR_OK) {
        free(slot);
        return rv;
    }
    rv = translate(symphony_open_token(module.client, token->name, &slot->client), &TOKEN_MEANINGS);
    if (rv == CKR_OK)
        slots.all[token->slot] = slot;
    else
        slot_free(slot);
    return rv;
}

struct refresh {
    symphony_token_visitor *visit;
    void *context;
    CK_RV rv;
};

static int note_token(void *context, const symphony_token_info *token)
{
    struct refresh *refresh = context;

    if (refresh->visit)
        refresh->visit(refresh->context, token);
    refresh->rv = add_slot(token);
    return refresh->rv != CKR_OK;
}

/* Needs `tables`, as the next does. */
static bool is_known(CK_SLOT_ID id)
{
    return id > 0 && id < SLOT_IDS && (slots.all[id] || id == slots.empty);
}

static bool has_token(CK_SLOT_ID id)
{
    return is_known(id) && (!slots.missing || (slots.all[id] && slots.all[id]->open_sessions > 0));
}

/* Returns whether the cluster was missing before. */
static bool note_outcome(bool answered, CK_SLOT_ID empty, int64_t waited_ms)
{
    LOCKED(&module.tables);
    bool was_missing = slots.missing;

    slots.missing = !answered;
    slots.empty = answered ? empty : slots.empty;
    slots.rest_ends =
        answered ? 0
                 : clock_ms() + (int64_t)min_size(REST_FACTOR * (size_t)waited_ms, MOST_REST_MS);
    for (CK_SLOT_ID id = 1; id < SLOT_IDS && !slots.asked; id++)
        slots.announced[id] = has_token(id);
    slots.asked = true;
    return was_missing;
}

static bool is_resting(void)
{
    LOCKED(&module.tables);

    return clock_ms() < slots.rest_ends;
}

CK_RV slots_refresh(enum patience patience, symphony_token_visitor *visit, void *context)
{
    struct refresh refresh = {visit, context};
    int64_t began = clock_ms();
    uint32_t empty = 0;

    REQUIRE(patience == FULLY || !is_resting(), CKR_TOKEN_NOT_PRESENT);

    symphony_status status = symphony_token_list(patience == FULLY ? module.client : slots.lookout,
                                                 note_token, &refresh, &empty);
    bool was_missing = note_outcome(status == SYMPHONY_OK, empty, clock_ms() - began);
    if (status == SYMPHONY_OK)
        return refresh.rv;

    /* Some callers poll, and the log needs the cause only once. */
    REQUIRE(patience == FULLY || !was_missing, CKR_TOKEN_NOT_PRESENT);

    CK_RV rv = translate(status, &TOKEN_MEANINGS);
    return patience == BRIEFLY || status == SYMPHONY_E_UNAVAILABLE ? CKR_TOKEN_NOT_PRESENT : rv;
}

static CK_RV look_up(CK_SLOT_ID id, struct slot **slot)
{
    LOCKED(&module.tables);

    *slot = slots.all[id];
    REQUIRE(is_known(id) || (id == STAND_IN && slots.stood_in), CKR_SLOT_ID_INVALID);
    return has_token(id) ? CKR_OK : CKR_TOKEN_NOT_PRESENT;
}

CK_RV slot_find(CK_SLOT_ID id, enum patience patience, struct slot **slot)
{
    REQUIRE(id > 0 && id < SLOT_IDS, CKR_SLOT_ID_INVALID);
    if (look_up(id, slot) == CKR_OK && *slot)
        return CKR_OK;
    CHECK(slots_refresh(patience, NULL, NULL));
    return look_up(id, slot);
}

size_t slots_list(bool with_token, CK_SLOT_ID ids[SLOT_IDS])
{
    LOCKED(&module.tables);
    size_t count = 0;

    for (CK_SLOT_ID id = 1; id < SLOT_IDS; id++)
        if (with_token ? has_token(id) : is_known(id))
            ids[count++] = id;
    if (count == 0 && !with_token && slots.missing) {
        ids[count++] = STAND_IN;
        slots.stood_in = true;
    }
    return count;
}

bool cluster_is_missing(void)
{
    LOCKED(&module.tables);

    return slots.missing;
}

CK_SLOT_ID slots_next_event(void)
{
    LOCKED(&module.tables);

    for (CK_SLOT_ID id = 1; id < SLOT_IDS; id++) {
        if (slots.announced[id] != has_token(id)) {
            slots.announced[id] = has_token(id);
            return id;
        }
    }
    return 0;
}
