#include "mpcd/ledger/history.h"

#include "mpcd/ledger/state.h"

bool history_load(const struct ledger_disk *disk, const uint8_t digest[DIGEST_BYTES],
                  struct start *start)
{
    struct buffer record = {.public = true};
    bool found =
        disk->get(disk->context, SHELF_STARTS, digest_span(digest), &record) == SYMPHONY_OK;
    struct reader reader = reader_of(buffer_span(&record));

    get_start(&reader, start);
    buffer_free(&record);
    return found && reader_done(&reader) && digest_equal(start->signatures.digest, digest);
}

/* Steps back from a start to the one before it. */
static bool load_parent(const struct ledger *ledger, struct start *start)
{
    uint8_t parent[DIGEST_BYTES];

    memcpy(parent, start->parent, DIGEST_BYTES);
    return !digest_is_zero(parent) && history_load(&ledger->disk, parent, start);
}

/* Behind a start that is stored, none is missing unless a gap is known. */
static void find_gap(const struct ledger *ledger, const struct start *start,
                     uint8_t gap[DIGEST_BYTES])
{
    bool had_gap = !digest_is_zero(gap);
    struct start earlier;

    memcpy(gap, start->parent, DIGEST_BYTES);
    while (!digest_is_zero(gap) && history_load(&ledger->disk, gap, &earlier)) {
        if (had_gap)
            memcpy(gap, earlier.parent, DIGEST_BYTES);
        else
            memset(gap, 0, DIGEST_BYTES);
    }
}

symphony_status history_store(const struct ledger_disk *disk, const struct start *start)
{
    struct buffer record = {.public = true};

    put_start(&record, start);

    bool failed = record.failed;
    disk->put(disk->context, SHELF_STARTS, digest_span(start->signatures.digest),
              buffer_span(&record));
    buffer_free(&record);
    return failed ? out_of_memory() : SYMPHONY_OK;
}

symphony_status history_add(struct ledger *ledger, const struct start *start,
                            struct pledges *pledges)
{
    memcpy(pledges->gap, ledger->pledges.gap, DIGEST_BYTES);
    find_gap(ledger, start, pledges->gap);
    ledger->gap_ask_at = 0;
    return history_store(&ledger->disk, start);
}

bool history_has_identity(const struct ledger *ledger, const uint8_t identity[PUBLIC_KEY_BYTES])
{
    struct start start = *present_start(ledger);

    while (members_find(&start.charter.members, identity) == MAX_HOSTS)
        if (!load_parent(ledger, &start))
            return false;
    return true;
}

symphony_status ledger_changes_of_members(const struct ledger *ledger, struct buffer *starts)
{
    struct buffer later = {.public = true};
    struct start start = *present_start(ledger);
    symphony_status status = SYMPHONY_OK;

    buffer_clear(starts);
    while (status == SYMPHONY_OK && (start.kind == START_TERM || start.kind == START_MEMBERS)) {
        if (start.kind == START_MEMBERS) {
            status = buffer_set(&later, buffer_span(starts));
            buffer_clear(starts);
            put_start(starts, &start);
            put_bytes(starts, later.bytes, later.length);
        }
        if (!load_parent(ledger, &start))
            break;
    }
    buffer_free(&later);
    return starts->failed ? out_of_memory() : status;
}

void history_ask(struct ledger *ledger)
{
    if (digest_is_zero(ledger->pledges.gap) || !is_due(ledger, ledger->gap_ask_at))
        return;
    put_bytes(message_begin(ledger, LEDGER_WANT_START), ledger->pledges.gap, DIGEST_BYTES);
    message_post(ledger, chain_peers(ledger));
    ledger->gap_ask_at = ledger->now.ms + SLOW_TICK_MS;
}

void history_serve(struct ledger *ledger, unsigned host, struct reader *message)
{
    uint8_t digest[DIGEST_BYTES];
    struct start start;

    get_bytes(message, digest, DIGEST_BYTES);
    if (!reader_done(message) || !is_member(ledger, host) ||
        !history_load(&ledger->disk, digest, &start))
        return;
    put_start(message_begin(ledger, LEDGER_START), &start);
    message_post(ledger, host_bit(host));
}

void history_receive(struct ledger *ledger, unsigned host, struct reader *message)
{
    struct pledges pledges = ledger->pledges;
    struct start start;

    get_start(message, &start);
    if (!reader_done(message) || !is_member(ledger, host) ||
        !digest_equal(start.signatures.digest, pledges.gap))
        return;
    signatures_check(&start.signatures, &start.charter.members);
    if (!start_is_complete(&start))
        return;
    writing_begin(ledger);
    if (writing_end_with(ledger, history_add(ledger, &start, &pledges), &pledges) != SYMPHONY_OK)
        ledger->gap_ask_at = ledger->now.ms + SLOW_TICK_MS;
    else if (digest_is_zero(pledges.gap))
        notify(ledger, EVENT_STANDING, ledger->self);
}
