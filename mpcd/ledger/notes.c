#include "mpcd/ledger/box.h"
#include "mpcd/ledger/own_rows.h"
#include "mpcd/ledger/state.h"

static bool challenge_is_current(const struct ledger *ledger, struct span text)
{
    return span_equal(text, id_span(ledger->pledges.nonce));
}

static symphony_status write_challenge(const struct ledger *ledger, struct buffer *text)
{
    return buffer_set(text, id_span(ledger->pledges.nonce));
}

static bool can_fill_box(const struct ledger *ledger)
{
    return may_serve(ledger) && ledger->head.generation_count > 0;
}

static bool own_box_is_current(const struct ledger *ledger, struct span text)
{
    return box_is_current(text, &ledger->head, ledger->settings.backup_key);
}

static symphony_status write_box(const struct ledger *ledger, struct buffer *text)
{
    return box_seal(&ledger->head, ledger_keyring(ledger), ledger->settings.backup_key, text);
}

static const struct {
    bool (*matters)(const struct ledger *ledger);
    bool (*is_current)(const struct ledger *ledger, struct span text);
    symphony_status (*write)(const struct ledger *ledger, struct buffer *text);
} TOPICS[NOTE_TOPICS] = {
    [NOTE_CHALLENGE] = {is_recovering, challenge_is_current, write_challenge},
    [NOTE_BOX] = {can_fill_box, own_box_is_current, write_box},
};

static symphony_status sign(const struct ledger *ledger, struct note note, struct own_note *own)
{
    struct ledger_entry entry = {ENTRY_NOTE, .term = present_start(ledger)->term,
                                 .trio = host_bit(ledger->self), .note = note};

    memcpy(entry.cluster, present_start(ledger)->cluster, ID_BYTES);
    TRY(ledger_entry_encode(&entry, &own->body));
    ledger_entry_sign(&ledger->settings.signer, buffer_span(&own->body),
                      own->entry.signatures.of[0]);
    own->state = entry_decode(buffer_span(&own->body), &own->entry) ? NOTE_OFFERED : NOTE_IDLE;
    return SYMPHONY_OK;
}

static symphony_status review(struct ledger *ledger, struct draft *table, enum note_topic topic)
{
    struct own_note *own = &ledger->notes.of[topic];
    struct buffer text = {.public = true};
    struct note stored;

    TRY(note_get(table, ledger->self, topic, &stored));
    if (TOPICS[topic].is_current(ledger, stored.text)) {
        own->state = NOTE_STANDS;
        return SYMPHONY_OK;
    }

    symphony_status status = TOPICS[topic].write(ledger, &text);
    if (status == SYMPHONY_OK)
        status = sign(ledger, (struct note){topic, stored.serial + 1, buffer_span(&text)}, own);
    buffer_free(&text);
    ledger->waits.offer_at = 0;
    return status;
}

void notes_review(struct ledger *ledger)
{
    for (enum note_topic topic = 0; topic < NOTE_TOPICS; topic++) {
        struct own_note *own = &ledger->notes.of[topic];
        bool matters = ledger->has_head && TOPICS[topic].matters(ledger);
        struct draft table;

        if (!matters || !ledger->notes.reviewed)
            own->state = NOTE_IDLE;
        if (!matters || own->state != NOTE_IDLE || ledger->damage.count > 0)
            continue;
        draft_init(&table, &ledger->disk, &ledger->head);
        damage_check(ledger, &table, review(ledger, &table, topic));
        draft_free(&table);
    }
    ledger->notes.reviewed = true;
}

bool note_stands(const struct ledger *ledger, enum note_topic topic)
{
    return ledger->notes.reviewed && ledger->notes.of[topic].state == NOTE_STANDS;
}

void notes_collect(const struct ledger *ledger, struct block_builder *block)
{
    for (enum note_topic topic = 0; topic < NOTE_TOPICS; topic++)
        if (ledger->notes.of[topic].state == NOTE_OFFERED)
            block_add(block, &ledger->notes.of[topic].entry);
}

bool notes_are_offered(const struct ledger *ledger)
{
    for (enum note_topic topic = 0; topic < NOTE_TOPICS; topic++)
        if (ledger->notes.of[topic].state == NOTE_OFFERED)
            return true;
    return false;
}

void notes_free(struct notes *notes)
{
    for (enum note_topic topic = 0; topic < NOTE_TOPICS; topic++)
        buffer_free(&notes->of[topic].body);
}
