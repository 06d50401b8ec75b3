#include "tests/support/backstage.h"

#include <time.h>

void value_of(struct rig *rig, const struct record *record, uint8_t *value)
{
    const struct masked *masked = &record->masked;
    size_t length = record->object.rules.bytes;

    memcpy(value, masked->bytes, length);
    FOR_EACH_HOST (host, rig->courier.hosts) {
        struct table *holder = rig->hosts[host == 0 ? 1 : 0].table;
        struct seeds seeds;

        ck_ok(table_seeds(holder, masked->generation, SEEDS_TABLE, &seeds));
        crypto_stream_xchacha20_xor(value, value, length, masked->nonce, seeds.of.seeds[host]);
    }
}

static void enter(struct rig *rig, const struct ledger_standing *standing,
                  const struct ledger_write *writes, size_t count)
{
    static struct fate fate;
    struct ledger_entry entry = {ENTRY_CHANGE,
                                 .term = standing->term,
                                 .time = (uint64_t)time(NULL),
                                 .trio = trio_hosts(FIRST_TRIO),
                                 .writes = writes,
                                 .write_count = count};
    struct entry_signatures signatures;
    struct buffer body = {0};

    memcpy(entry.cluster, standing->cluster, ID_BYTES);
    memcpy(entry.generation, standing->generation, DIGEST_BYTES);
    randombytes_buf(entry.request, sizeof entry.request);
    ck_ok(ledger_entry_encode(&entry, &body));
    for (unsigned host = 0; host < PARTIES; host++)
        ledger_entry_sign(table_signer(rig->hosts[host].table), buffer_span(&body),
                          signatures.of[host]);
    ck_ok(table_submit(rig->hosts->table, buffer_span(&body), &signatures, INT64_MAX, &fate));
    ck_assert_msg(fate.verdict.fate == FATE_APPLIED, "%s", fate.verdict.text);
    courier_deliver(&rig->courier);
    buffer_free(&body);
}

static void write_record(struct rig *rig, struct record record, bool remove)
{
    struct ledger_write writes[1 + MAX_CLAIMS] = {{.remove = remove}};
    struct ledger_row claims[MAX_CLAIMS];
    struct ledger_standing standing;
    struct buffer encoded = {0};
    size_t count = claim_rows(&record.object, claims);

    table_standing(rig->hosts->table, &standing);
    memcpy(record.masked.generation, standing.generation, DIGEST_BYTES);
    ck_ok(record_row(&record, &encoded, &writes[0].row));
    for (size_t i = 0; i < count; i++)
        writes[1 + i] = (struct ledger_write){claims[i], remove};
    enter(rig, &standing, writes, 1 + count);
    buffer_free(&encoded);
}

void plant(struct rig *rig, struct record record)
{
    write_record(rig, record, false);
}

void uproot_all(struct rig *rig)
{
    struct record record;

    while (store_next_any(&rig->hosts->store, (const uint8_t[ID_BYTES]){0}, &record) == SYMPHONY_OK)
        write_record(rig, record, true);
}
