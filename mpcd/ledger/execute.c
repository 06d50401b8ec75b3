#include "mpcd/ledger/execute.h"

#include "proto/codec.h"

bool entry_has_lapsed(const struct head *head, const struct start *start, uint64_t term,
                      uint64_t time)
{
    if (term != start->term)
        return term < start->term;
    return head->time_term == term && time + LEDGER_ENTRY_SECONDS < head->time;
}

static unsigned author_of(const struct ledger_entry *note)
{
    return (unsigned)__builtin_ctz(note->trio);
}

/* Its serial does for a note what a receipt and a time do for other entries (rule 21). */
static symphony_status note_is_open(struct draft *draft, const struct start *start,
                                    const struct ledger_entry *entry, bool *open)
{
    struct note last;

    TRY(note_get(draft, author_of(entry), entry->note.topic, &last));
    *open = entry->term == start->term && entry->note.serial == last.serial + 1;
    return SYMPHONY_OK;
}

symphony_status entry_is_open(struct draft *draft, const struct start *start,
                              const struct signed_entry *entry, bool *open)
{
    const struct ledger_entry *fields = &entry->fields;
    struct outcome outcome;
    struct refusal refusal;

    *open = false;
    if (!id_equal(fields->cluster, start->cluster) || fields->term > start->term)
        return SYMPHONY_OK;
    if (fields->kind == ENTRY_NOTE)
        return note_is_open(draft, start, fields, open);
    if (entry_has_lapsed(&draft->head, start, fields->term, fields->time))
        return SYMPHONY_OK;
    TRY(outcome_get(draft, fields->request, &outcome));
    TRY(refusal_get(draft, entry, &refusal));
    *open = !refusal.found && !digest_equal(outcome.entry, entry->digest);
    return SYMPHONY_OK;
}

/* Each term keeps its own time, so that a new one mends a time that wrong clocks ran ahead. */
static void move_time(struct head *head, const struct ledger_entry *entry)
{
    if (entry->term != head->time_term || entry->time > head->time)
        head->time = entry->time;
    head->time_term = entry->term;
    if (head->forgotten > head->time)
        head->forgotten = head->time;
}

/* No row may come under a generation whose table seeds may have been wiped. */
static bool generations_fit(const struct head *head, const struct signed_entry *entry)
{
    struct reader writes = reader_of(entry->writes);
    struct ledger_write write;

    for (size_t i = 0; i < entry->fields.write_count; i++) {
        get_entry_write(&writes, &write);
        if (!digest_is_zero(write.row.generation) &&
            !head_uses(head, head_find(head, write.row.generation)))
            return false;
    }
    return digest_equal(entry->fields.generation, head_newest(head));
}

static enum ledger_reason judge_drawn(const struct head *head, const struct start *start,
                                      const struct ledger_generation *drawn)
{
    uint8_t name[DIGEST_BYTES];

    ledger_generation_name(drawn, name);
    if (drawn->hosts != start->charter.members.hosts ||
        head_find(head, name) < head->generation_count)
        return REASON_OLD_GENERATION;
    return generation_has_room(head) ? REASON_NONE : REASON_GENERATIONS_FULL;
}

static symphony_status judge_reads(struct draft *draft, const struct signed_entry *entry,
                                   struct refusal *refusal)
{
    struct reader reads = reader_of(entry->reads);
    struct ledger_read read;
    struct slot slot;

    for (size_t i = 0; i < entry->fields.read_count; i++) {
        get_entry_read(&reads, &read);
        TRY(draft_find(draft, REALM_ROWS, read.key, &slot));
        if (!digest_equal(slot.digest, read.digest)) {
            *refusal = (struct refusal){true, REASON_READ_MOVED, i};
            break;
        }
    }
    return SYMPHONY_OK;
}

static symphony_status judge(struct draft *draft, const struct start *start,
                             const struct signed_entry *entry, struct refusal *refusal)
{
    struct outcome outcome;

    TRY(outcome_get(draft, entry->fields.request, &outcome));
    *refusal = (struct refusal){.found = outcome.found};
    if (refusal->found)
        return SYMPHONY_OK;
    if (!generations_fit(&draft->head, entry))
        refusal->reason = REASON_OLD_GENERATION;
    else if (entry->fields.kind == ENTRY_GENERATION)
        refusal->reason = judge_drawn(&draft->head, start, &entry->fields.drawn);
    refusal->found = refusal->reason != REASON_NONE;
    return refusal->found ? SYMPHONY_OK : judge_reads(draft, entry, refusal);
}

/* The table keeps this, or the next change of members would make lapsed lease seeds good again. */
static void mark_exposed(struct head *head, const struct start *start)
{
    for (size_t i = 0; i < head->generation_count; i++)
        if (head->generations[i].term < start->members_since && !head->generations[i].exposed)
            head->generations[i].exposed = head->time;
}

static symphony_status apply(struct draft *draft, const struct start *start,
                             const struct signed_entry *entry)
{
    struct reader writes = reader_of(entry->writes);
    struct ledger_write write;

    if (entry->fields.kind == ENTRY_GENERATION) {
        mark_exposed(&draft->head, start);
        return generation_add(draft, &entry->fields.drawn, entry->fields.term);
    }
    for (size_t i = 0; i < entry->fields.write_count; i++) {
        get_entry_write(&writes, &write);
        TRY(write.remove ? draft_remove(draft, REALM_ROWS, write.row.key)
                         : draft_put(draft, REALM_ROWS, &write.row));
    }
    return SYMPHONY_OK;
}

symphony_status execute_block(struct draft *draft, const struct start *start, struct span block,
                              struct vetted_entries *vetted)
{
    struct bundle bundle = {0};
    struct signed_entry entry;
    struct refusal refusal;
    bool open;

    for (struct reader entries = block_open(block); block_next(&entries, &entry);) {
        TRY(entry_is_open(draft, start, &entry, &open));
        if (!open || !entry_is_signed(&entry, &start->charter.members, vetted))
            continue;
        if (entry.fields.kind == ENTRY_NOTE) {
            TRY(note_put(draft, author_of(&entry.fields), &entry.fields.note));
            continue;
        }
        move_time(&draft->head, &entry.fields);
        TRY(judge(draft, start, &entry, &refusal));
        if (refusal.found) {
            TRY(refusal_put(draft, &bundle, &entry, &refusal));
        } else {
            TRY(apply(draft, start, &entry));
            TRY(outcome_put(draft, &bundle, &entry));
        }
    }
    TRY(receipts_rotate(draft, &bundle));
    return draft_seal(draft);
}
