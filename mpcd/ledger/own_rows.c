#include "mpcd/ledger/own_rows.h"

#include <endian.h>

#include "proto/codec.h"

/* More than a block adds, so that they cannot pile up, and few enough to keep a block quick. */
#define MOST_RECEIPTS_REMOVED 1024

enum own_kind { OWN_OUTCOME, OWN_REFUSAL, OWN_BUNDLE, OWN_GENERATION, OWN_NOTE };

static void own_key(enum own_kind kind, struct span name, uint8_t key[LEDGER_KEY_BYTES])
{
    static const char *const labels[] = {
        [OWN_OUTCOME] = "symphony ledger outcome key",
        [OWN_REFUSAL] = "symphony ledger refusal key",
        [OWN_BUNDLE] = "symphony ledger bundle key",
        [OWN_GENERATION] = "symphony ledger generation key",
        [OWN_NOTE] = "symphony ledger note key",
    };

    digest_of(key, labels[kind], name);
}

void ledger_outcome_key(const uint8_t request[LEDGER_REQUEST_BYTES], uint8_t key[LEDGER_KEY_BYTES])
{
    own_key(OWN_OUTCOME, (struct span){request, LEDGER_REQUEST_BYTES}, key);
}

static void bundle_key(uint64_t number, uint8_t key[LEDGER_KEY_BYTES])
{
    uint64_t name = htobe64(number);

    own_key(OWN_BUNDLE, (struct span){(const uint8_t *)&name, sizeof name}, key);
}

/* The reader of a row that is not there yields zeros. */
static symphony_status own_get(struct draft *draft, const uint8_t key[LEDGER_KEY_BYTES],
                               struct reader *value, bool *found)
{
    struct ledger_row row;

    TRY(draft_get(draft, REALM_OWN, key, &row, found));
    *value = reader_of(row.value);
    return SYMPHONY_OK;
}

/* Frees the value. */
static symphony_status own_put(struct draft *draft, enum own_kind kind,
                               const uint8_t key[LEDGER_KEY_BYTES], struct buffer *value)
{
    struct ledger_row row = {.kind = (uint8_t)kind, .value = buffer_span(value)};

    memcpy(row.key, key, LEDGER_KEY_BYTES);

    symphony_status status = value->failed ? out_of_memory() : draft_put(draft, REALM_OWN, &row);
    buffer_free(value);
    return status;
}

symphony_status outcome_get(struct draft *draft, const uint8_t request[LEDGER_REQUEST_BYTES],
                            struct outcome *outcome)
{
    uint8_t key[LEDGER_KEY_BYTES];
    struct reader value;

    ledger_outcome_key(request, key);
    TRY(own_get(draft, key, &value, &outcome->found));
    get_bytes(&value, outcome->entry, DIGEST_BYTES);
    outcome->reply = get_blob(&value);
    return SYMPHONY_OK;
}

symphony_status outcome_put(struct draft *draft, struct bundle *bundle,
                            const struct signed_entry *entry)
{
    uint8_t *key = bundle->keys[bundle->count++];
    struct buffer value = {.public = true};

    ledger_outcome_key(entry->fields.request, key);
    put_bytes(&value, entry->digest, DIGEST_BYTES);
    put_blob(&value, entry->fields.outcome);
    return own_put(draft, OWN_OUTCOME, key, &value);
}

symphony_status refusal_get(struct draft *draft, const struct signed_entry *entry,
                            struct refusal *refusal)
{
    uint8_t key[LEDGER_KEY_BYTES];
    struct reader value;

    own_key(OWN_REFUSAL, digest_span(entry->digest), key);
    TRY(own_get(draft, key, &value, &refusal->found));
    refusal->reason = get_u8(&value);
    refusal->read = get_u16(&value);
    return SYMPHONY_OK;
}

symphony_status refusal_put(struct draft *draft, struct bundle *bundle,
                            const struct signed_entry *entry, const struct refusal *refusal)
{
    uint8_t *key = bundle->keys[bundle->count++];
    struct buffer value = {.public = true};

    own_key(OWN_REFUSAL, digest_span(entry->digest), key);
    put_u8(&value, (uint8_t)refusal->reason);
    put_u16(&value, (uint16_t)refusal->read);
    return own_put(draft, OWN_REFUSAL, key, &value);
}

/* Removes the oldest bundle and its receipts if they are due, and says how many those were. */
static symphony_status remove_bundle(struct draft *draft, size_t *removed)
{
    struct head *head = &draft->head;
    uint8_t key[LEDGER_KEY_BYTES];
    struct bundle bundle;
    struct reader value;
    bool found;

    *removed = 0;
    bundle_key(head->first_bundle, key);
    TRY(own_get(draft, key, &value, &found));

    /* One from the future is of an earlier term, in which the clocks were wrong. */
    uint64_t time = get_u64(&value);
    if (head->time <= time + LEDGER_RECEIPT_SECONDS && time <= head->time + LEDGER_RECEIPT_SECONDS)
        return SYMPHONY_OK;
    bundle.count = get_count(&value, MAX_BLOCK_ENTRIES);
    get_bytes(&value, bundle.keys, bundle.count * LEDGER_KEY_BYTES);
    for (size_t i = 0; i < bundle.count; i++)
        TRY(draft_remove(draft, REALM_OWN, bundle.keys[i]));
    if (time > head->forgotten)
        head->forgotten = time < head->time ? time : head->time;
    head->first_bundle++;
    *removed = bundle.count;
    return draft_remove(draft, REALM_OWN, key);
}

symphony_status receipts_rotate(struct draft *draft, const struct bundle *bundle)
{
    struct head *head = &draft->head;
    uint8_t key[LEDGER_KEY_BYTES];
    struct buffer value = {.public = true};
    size_t total = 0, removed = 0;

    if (bundle->count == 0)
        return SYMPHONY_OK;
    bundle_key(head->next_bundle++, key);
    put_u64(&value, head->time);
    put_u16(&value, (uint16_t)bundle->count);
    put_bytes(&value, bundle->keys, bundle->count * LEDGER_KEY_BYTES);
    TRY(own_put(draft, OWN_BUNDLE, key, &value));

    /* The bundle that was just added is never due, so this ends there at the latest. */
    do {
        TRY(remove_bundle(draft, &removed));
        total += removed;
    } while (removed > 0 && total < MOST_RECEIPTS_REMOVED);
    head->overdue = removed > 0;
    return SYMPHONY_OK;
}

static void note_key(unsigned host, enum note_topic topic, uint8_t key[LEDGER_KEY_BYTES])
{
    const uint8_t name[] = {(uint8_t)host, (uint8_t)topic};

    own_key(OWN_NOTE, (struct span){name, sizeof name}, key);
}

symphony_status note_get(struct draft *draft, unsigned host, enum note_topic topic,
                         struct note *note)
{
    uint8_t key[LEDGER_KEY_BYTES];
    struct reader value;
    bool found;

    note_key(host, topic, key);
    TRY(own_get(draft, key, &value, &found));
    note->topic = topic;
    note->serial = get_u64(&value);
    note->text = get_blob(&value);
    return SYMPHONY_OK;
}

symphony_status note_put(struct draft *draft, unsigned host, const struct note *note)
{
    uint8_t key[LEDGER_KEY_BYTES];
    struct buffer value = {.public = true};

    note_key(host, note->topic, key);
    put_u64(&value, note->serial);
    put_blob(&value, note->text);
    return own_put(draft, OWN_NOTE, key, &value);
}

/* A host that has left cannot take its own box out. */
static symphony_status remove_boxes(struct draft *draft, unsigned hosts)
{
    uint8_t key[LEDGER_KEY_BYTES];
    struct slot slot;

    FOR_EACH_HOST (host, hosts) {
        note_key(host, NOTE_BOX, key);
        TRY(draft_find(draft, REALM_OWN, key, &slot));
        if (slot.kind == SLOT_ROW)
            TRY(draft_remove(draft, REALM_OWN, key));
    }
    return SYMPHONY_OK;
}

symphony_status generation_get(struct draft *draft, const uint8_t name[DIGEST_BYTES],
                               struct ledger_generation *generation)
{
    uint8_t key[LEDGER_KEY_BYTES];
    struct reader value;
    bool found;

    own_key(OWN_GENERATION, digest_span(name), key);
    TRY(own_get(draft, key, &value, &found));
    get_generation(&value, generation);
    return SYMPHONY_OK;
}

static size_t oldest_unused(const struct head *head)
{
    size_t i = 0;

    while (head_uses(head, i))
        i++;
    return i;
}

bool generation_has_room(const struct head *head)
{
    return oldest_unused(head) < LEDGER_MAX_GENERATIONS;
}

symphony_status generation_add(struct draft *draft, const struct ledger_generation *generation,
                               uint64_t term)
{
    struct head *head = &draft->head;
    struct listed_generation *listed = head->generations;
    uint8_t key[LEDGER_KEY_BYTES];
    struct buffer value = {.public = true};

    TRY(remove_boxes(draft, ~generation->hosts));
    if (head->generation_count == LEDGER_MAX_GENERATIONS) {
        size_t gone = oldest_unused(head);

        own_key(OWN_GENERATION, digest_span(listed[gone].name), key);
        TRY(draft_remove(draft, REALM_OWN, key));
        head->generation_count--;
        memmove(&listed[gone], &listed[gone + 1], (head->generation_count - gone) * sizeof *listed);
    }
    if (head->generation_count > 0)
        listed[head->generation_count - 1].superseded = head->time;

    struct listed_generation *added = &listed[head->generation_count++];
    *added = (struct listed_generation){.term = term};
    ledger_generation_name(generation, added->name);
    own_key(OWN_GENERATION, digest_span(added->name), key);
    put_generation(&value, generation);
    return own_put(draft, OWN_GENERATION, key, &value);
}
