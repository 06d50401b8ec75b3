#include "mpcd/ledger/entry.h"

#include <inttypes.h>

#include "proto/codec.h"

static void entry_digest(struct span body, uint8_t digest[DIGEST_BYTES])
{
    digest_of(digest, "symphony ledger entry", body);
}

static void put_change(struct buffer *body, const struct ledger_entry *entry)
{
    put_u16(body, (uint16_t)entry->read_count);
    for (size_t i = 0; i < entry->read_count; i++) {
        put_bytes(body, entry->reads[i].key, LEDGER_KEY_BYTES);
        put_bytes(body, entry->reads[i].digest, DIGEST_BYTES);
    }
    put_u16(body, (uint16_t)entry->write_count);
    for (size_t i = 0; i < entry->write_count; i++) {
        const struct ledger_write *write = &entry->writes[i];

        put_bytes(body, write->row.key, LEDGER_KEY_BYTES);
        put_u8(body, write->remove);
        if (write->remove)
            continue;
        put_u8(body, write->row.kind);
        put_bytes(body, write->row.generation, DIGEST_BYTES);
        put_blob(body, write->row.value);
    }
}

static void put_note(struct buffer *body, const struct note *note)
{
    put_u8(body, (uint8_t)note->topic);
    put_u64(body, note->serial);
    put_blob(body, note->text);
}

static void get_note(struct reader *reader, struct note *note)
{
    note->topic = get_below(reader, NOTE_TOPICS);
    note->serial = get_u64(reader);
    note->text = get_blob(reader);
    reader->failed |= note->text.length > LEDGER_MAX_NOTE_BYTES;
}

symphony_status ledger_entry_encode(const struct ledger_entry *entry, struct buffer *body)
{
    struct signed_entry decoded;

    if (entry->read_count > LEDGER_MAX_READS || entry->write_count > LEDGER_MAX_WRITES)
        return fail(SYMPHONY_E_USAGE, "one change may read %d rows and write %d at most",
                    LEDGER_MAX_READS, LEDGER_MAX_WRITES);
    buffer_clear(body);
    put_format(body);
    put_u8(body, (uint8_t)entry->kind);
    put_bytes(body, entry->cluster, ID_BYTES);
    put_u64(body, entry->term);
    put_bytes(body, entry->request, LEDGER_REQUEST_BYTES);
    put_bytes(body, entry->generation, DIGEST_BYTES);
    put_u64(body, entry->time);
    put_u8(body, (uint8_t)entry->trio);
    put_blob(body, entry->outcome);
    if (entry->kind == ENTRY_CHANGE)
        put_change(body, entry);
    if (entry->kind == ENTRY_GENERATION)
        put_generation(body, &entry->drawn);
    if (entry->kind == ENTRY_NOTE)
        put_note(body, &entry->note);
    if (body->failed)
        return out_of_memory();
    if (!entry_decode(buffer_span(body), &decoded))
        return fail(SYMPHONY_E_USAGE,
                    "a change needs a trio, and has room for %d bytes in a row, %d in its outcome "
                    "and %d in all",
                    LEDGER_MAX_VALUE_BYTES, LEDGER_MAX_OUTCOME_BYTES, LEDGER_MAX_BODY_BYTES);
    return SYMPHONY_OK;
}

void get_entry_read(struct reader *reader, struct ledger_read *read)
{
    get_bytes(reader, read->key, LEDGER_KEY_BYTES);
    get_bytes(reader, read->digest, DIGEST_BYTES);
}

void get_entry_write(struct reader *reader, struct ledger_write *write)
{
    *write = (struct ledger_write){0};
    get_bytes(reader, write->row.key, LEDGER_KEY_BYTES);
    write->remove = get_flag(reader);
    if (write->remove)
        return;
    write->row.kind = get_u8(reader);
    get_bytes(reader, write->row.generation, DIGEST_BYTES);
    write->row.value = get_blob(reader);
    reader->failed |= write->row.value.length > LEDGER_MAX_VALUE_BYTES;
}

static void get_change(struct reader *reader, struct signed_entry *entry)
{
    struct ledger_write write;

    entry->fields.read_count = get_count(reader, LEDGER_MAX_READS);
    entry->reads = get_span(reader, entry->fields.read_count * (LEDGER_KEY_BYTES + DIGEST_BYTES));
    entry->fields.write_count = get_count(reader, LEDGER_MAX_WRITES);
    entry->writes = reader->rest;
    for (size_t i = 0; i < entry->fields.write_count && !reader->failed; i++)
        get_entry_write(reader, &write);
}

bool entry_decode(struct span body, struct signed_entry *entry)
{
    struct reader reader = reader_of(body);
    struct ledger_entry *fields = &entry->fields;

    *entry = (struct signed_entry){.body = body, .signatures = entry->signatures};
    get_format(&reader);
    fields->kind = get_below(&reader, ENTRY_KINDS);
    get_bytes(&reader, fields->cluster, ID_BYTES);
    fields->term = get_u64(&reader);
    get_bytes(&reader, fields->request, LEDGER_REQUEST_BYTES);
    get_bytes(&reader, fields->generation, DIGEST_BYTES);
    fields->time = get_u64(&reader);
    fields->trio = get_hosts(&reader);
    fields->outcome = get_blob(&reader);
    if (fields->kind == ENTRY_CHANGE)
        get_change(&reader, entry);
    if (fields->kind == ENTRY_GENERATION)
        get_generation(&reader, &fields->drawn);
    if (fields->kind == ENTRY_NOTE)
        get_note(&reader, &fields->note);
    if (!reader_done(&reader) || body.length > LEDGER_MAX_BODY_BYTES || fields->time > INT64_MAX ||
        hosts_count(fields->trio) != (fields->kind == ENTRY_NOTE ? 1 : PARTIES) ||
        fields->outcome.length > LEDGER_MAX_OUTCOME_BYTES)
        return false;
    entry_digest(body, entry->digest);
    return true;
}

symphony_status ledger_entry_check_time(uint64_t proposed, unsigned proposer, uint64_t own_clock)
{
    uint64_t apart = proposed > own_clock ? proposed - own_clock : own_clock - proposed;

    if (apart > LEDGER_CLOCK_SLACK_SECONDS)
        return fail(SYMPHONY_E_UNAVAILABLE,
                    "the clock of party %u is %" PRIu64 " seconds %s this host's, and changes need "
                    "them within %d: set the clock that is wrong",
                    proposer, apart, proposed > own_clock ? "ahead of" : "behind",
                    LEDGER_CLOCK_SLACK_SECONDS);
    return SYMPHONY_OK;
}

void ledger_entry_sign(const struct signer *signer, struct span body,
                       uint8_t signature[SIGNATURE_BYTES])
{
    uint8_t digest[DIGEST_BYTES];

    entry_digest(body, digest);
    signer_sign(signer, digest, signature);
}

bool ledger_entry_verify(const struct members *members, unsigned host, struct span body,
                         const uint8_t signature[SIGNATURE_BYTES])
{
    uint8_t digest[DIGEST_BYTES];

    entry_digest(body, digest);
    return member_signed(members, host, digest, signature);
}
