#include "mpcd/ledger/state.h"

#define SCRUB_STEP_ROWS 256

void ledger_suspect(struct ledger *ledger, const uint8_t key[LEDGER_KEY_BYTES])
{
    struct damage *damage = &ledger->damage;

    for (size_t i = 0; i < damage->count; i++)
        if (digest_equal(damage->suspects[i], key))
            return;
    if (!ledger->pledges.founded || damage->count == MAX_SUSPECTS)
        return;
    memcpy(damage->suspects[damage->count++], key, LEDGER_KEY_BYTES);
    wake_in(ledger, 0);
    if (damage->count == 1)
        notify(ledger, EVENT_DAMAGE, ledger->self);
}

bool damage_check(struct ledger *ledger, const struct draft *draft, symphony_status status)
{
    if (status == SYMPHONY_E_MISMATCH)
        ledger_suspect(ledger, draft->damaged);
    return status == SYMPHONY_OK;
}

bool damage_is_below(const struct damage *damage, const struct place *place)
{
    for (size_t i = 0; i < damage->count; i++)
        if (place_covers(place, damage->suspects[i]))
            return true;
    return damage->count == MAX_SUSPECTS;
}

void damage_clear(struct ledger *ledger)
{
    if (ledger->damage.count > 0)
        notify(ledger, EVENT_REPAIRED, ledger->self);
    ledger->damage.count = 0;
}

void ledger_scrub(struct ledger *ledger)
{
    struct damage *damage = &ledger->damage;

    damage->scrubbing = true;
    damage->scrub_realm = 0;
    memset(damage->scrub_from, 0, LEDGER_KEY_BYTES);
}

/* Moves on to just after this key, or with none to the next realm. */
static void scrub_past(struct damage *damage, const uint8_t *key)
{
    size_t at = key ? LEDGER_KEY_BYTES : 0;

    if (key)
        memcpy(damage->scrub_from, key, LEDGER_KEY_BYTES);
    while (at > 0)
        if (++damage->scrub_from[--at] != 0)
            return;
    memset(damage->scrub_from, 0, LEDGER_KEY_BYTES);
    damage->scrubbing = ++damage->scrub_realm < REALMS;
}

/* Lanes read the shelf without the tree, so a row that only the shelf has is damage too. */
static symphony_status scrub_row(struct ledger *ledger, struct draft *table, struct buffer *bytes)
{
    struct damage *damage = &ledger->damage;
    enum ledger_shelf shelf = rows_shelf(damage->scrub_realm);
    struct slot listed;

    TRY(draft_seek(table, damage->scrub_realm, damage->scrub_from, &listed));

    struct part part = part_of(shelf, listed.key, 0, listed.digest);
    bool stored = ledger->disk.seek(ledger->disk.context, shelf, digest_span(damage->scrub_from),
                                    bytes) == SYMPHONY_OK &&
                  bytes->length == LEDGER_KEY_BYTES;
    if (stored &&
        (listed.kind == SLOT_EMPTY || memcmp(bytes->bytes, listed.key, LEDGER_KEY_BYTES) < 0)) {
        ledger_suspect(ledger, bytes->bytes);
        scrub_past(damage, bytes->bytes);
        return SYMPHONY_OK;
    }
    if (listed.kind == SLOT_ROW && !part_read(&ledger->disk, &part, bytes))
        ledger_suspect(ledger, listed.key);
    scrub_past(damage, listed.kind == SLOT_ROW ? listed.key : NULL);
    return SYMPHONY_OK;
}

void damage_scrub(struct ledger *ledger)
{
    struct damage *damage = &ledger->damage;

    if (!damage->scrubbing || damage->count > 0 || !ledger->has_head)
        return;

    struct part head = head_part(present_table(ledger)->root);
    struct buffer bytes = {.public = true};
    struct draft table;
    if (!part_read(&ledger->disk, &head, &bytes))
        ledger_suspect(ledger, head.place.prefix);
    draft_init(&table, &ledger->disk, &ledger->head);
    for (unsigned i = 0; i < SCRUB_STEP_ROWS && damage->scrubbing; i++)
        if (!damage_check(ledger, &table, scrub_row(ledger, &table, &bytes)))
            break;
    draft_free(&table);
    buffer_free(&bytes);
    wake_in(ledger, 0);
}
