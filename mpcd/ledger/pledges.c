#include "mpcd/ledger/pledges.h"

#include <sodium.h>

#include "proto/codec.h"

#define PLEDGES_KEY span_of_text("pledges")

/* Of a statement that may be absent: says whether it follows. */
static bool put_presence(struct buffer *buffer, const struct signatures *signatures)
{
    put_u8(buffer, signatures->hosts != 0);
    return signatures->hosts != 0;
}

void put_pledges(struct buffer *buffer, const struct pledges *pledges)
{
    put_bytes(buffer, pledges->nonce, ID_BYTES);
    put_bytes(buffer, pledges->attempt, ID_BYTES);
    put_u8(buffer, pledges->founded);
    if (pledges->founded)
        put_signed_table(buffer, &pledges->table);
    put_u64(buffer, pledges->promised);
    if (put_presence(buffer, &pledges->vote.signatures))
        put_checkpoint(buffer, &pledges->vote);
    if (put_presence(buffer, &pledges->proposal.signatures))
        put_start(buffer, &pledges->proposal);
    if (put_presence(buffer, &pledges->consent.signatures))
        put_consent(buffer, &pledges->consent);
    if (put_presence(buffer, &pledges->warrant.signatures))
        put_consent(buffer, &pledges->warrant);
    put_u8(buffer, pledges->aside);
    put_u8(buffer, pledges->retired);
    put_u8(buffer, pledges->restored);
    put_u8(buffer, (uint8_t)pledges->gone);
    put_u8(buffer, (uint8_t)pledges->cheaters);
    put_bytes(buffer, pledges->gap, DIGEST_BYTES);
}

void get_pledges(struct reader *reader, struct pledges *pledges)
{
    *pledges = (struct pledges){0};
    get_bytes(reader, pledges->nonce, ID_BYTES);
    get_bytes(reader, pledges->attempt, ID_BYTES);
    pledges->founded = get_flag(reader);
    if (pledges->founded)
        get_signed_table(reader, &pledges->table);
    pledges->promised = get_u64(reader);
    if (get_flag(reader))
        get_checkpoint(reader, &pledges->vote);
    if (get_flag(reader))
        get_start(reader, &pledges->proposal);
    if (get_flag(reader))
        get_consent(reader, &pledges->consent);
    if (get_flag(reader))
        get_consent(reader, &pledges->warrant);
    pledges->aside = get_flag(reader);
    pledges->retired = get_flag(reader);
    pledges->restored = get_flag(reader);
    pledges->gone = get_hosts(reader);
    pledges->cheaters = get_hosts(reader);
    get_bytes(reader, pledges->gap, DIGEST_BYTES);
}

static symphony_status decode(struct span record, struct pledges *pledges)
{
    struct reader reader = reader_of(record);

    if (get_u8(&reader) > LEDGER_FORMAT)
        return fail(SYMPHONY_E_CONFIG, "the store is of a later release: install that one again");
    get_pledges(&reader, pledges);
    return reader_done(&reader) ? SYMPHONY_OK : fail(SYMPHONY_E_SYSTEM, "it is malformed");
}

symphony_status pledges_load(const struct ledger_disk *disk, struct pledges *pledges)
{
    struct buffer record = {.public = true};
    symphony_status status = disk->get(disk->context, SHELF_STATE, PLEDGES_KEY, &record);

    if (status == SYMPHONY_OK)
        status = decode(buffer_span(&record), pledges);
    buffer_free(&record);
    if (status == SYMPHONY_OK || status == SYMPHONY_E_NO_KEY || status == SYMPHONY_E_CONFIG)
        return status;
    return fail(SYMPHONY_E_SYSTEM,
                "the store's record of what this host has signed cannot be read (%s): move the "
                "store away, and the host will fetch the table from the others",
                failure_text());
}

symphony_status pledges_store(const struct ledger_disk *disk, const struct pledges *pledges)
{
    struct buffer record = {.public = true};

    put_format(&record);
    put_pledges(&record, pledges);

    bool failed = record.failed;
    disk->put(disk->context, SHELF_STATE, PLEDGES_KEY, buffer_span(&record));
    buffer_free(&record);
    return failed ? out_of_memory() : SYMPHONY_OK;
}

/* True if it has signed a change of its table's members, which may be complete elsewhere. */
static bool may_have_changed_members(const struct pledges *pledges)
{
    return pledges->proposal.signatures.hosts && pledges->proposal.kind == START_MEMBERS &&
           pledges->warrant.basis == pledges->table.start.members_since;
}

/* True if this disk knows all that its host has signed in the chain that it joins with this start.
 * No signature there can be older than the disk if the chain began with the disk's nonce. */
static bool remembers_all(const struct pledges *pledges, const struct start *start)
{
    FOR_EACH_HOST (host, sodium_is_zero(pledges->nonce, ID_BYTES) ? 0 : ALL_HOSTS)
        if (id_equal(start->nonces[host], pledges->nonce))
            return true;
    return !pledges->restored &&
           signatures_agree(&pledges->proposal.signatures, &start->signatures);
}

void pledges_move_to(struct pledges *pledges, const struct signed_table *table)
{
    const struct start *start = &table->start;

    if (!pledges->founded || !id_equal(pledges->table.start.cluster, start->cluster)) {
        struct pledges fresh = {.founded = true, .restored = !remembers_all(pledges, start)};

        memcpy(fresh.nonce, pledges->nonce, ID_BYTES);
        *pledges = fresh;
    }

    unsigned staying =
        members_shared(&pledges->table.start.charter.members, &start->charter.members);
    pledges->gone &= staying;
    pledges->cheaters &= staying;
    pledges->aside = pledges->promised > start->term &&
                     (pledges->aside || !digest_equal(pledges->table.at.root, table->at.root));
    pledges->table = *table;
    pledges->vote.signatures.hosts = 0;
    if (pledges->promised < start->term)
        pledges->promised = start->term;
    if (pledges->proposal.term <= start->term)
        pledges->proposal.signatures.hosts = 0;
    if (!consent_is_open(&pledges->consent, start))
        pledges->consent = (struct consent){0};
    if (!consent_is_open(&pledges->warrant, start) && !may_have_changed_members(pledges))
        pledges->warrant = (struct consent){0};
}
