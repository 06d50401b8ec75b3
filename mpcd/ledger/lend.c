#include <stdlib.h>

#include "mpcd/ledger/state.h"

#define LENDING_MS 10000
#define MOST_RETAINED_BYTES (16 << 20)

struct retained {
    struct retained *next;
    uint8_t digest[DIGEST_BYTES];
    size_t length;
    uint8_t bytes[];
};

static struct retained **bucket_of(struct lender *lender, const uint8_t digest[DIGEST_BYTES])
{
    return &lender->buckets[(size_t)(digest[0] << 8 | digest[1]) % COUNT_OF(lender->buckets)];
}

void lend_free(struct lender *lender)
{
    for (size_t i = 0; lender->bytes > 0 && i < COUNT_OF(lender->buckets); i++) {
        while (lender->buckets[i]) {
            struct retained *first = lender->buckets[i];

            lender->buckets[i] = first->next;
            free(first);
        }
    }
    lender->bytes = 0;
}

void lend_expire(struct ledger *ledger)
{
    if (ledger->now.ms >= ledger->lender.until)
        lend_free(&ledger->lender);
}

static void keep(struct lender *lender, enum ledger_shelf shelf, struct span bytes)
{
    struct retained *kept = malloc(sizeof *kept + bytes.length);

    if (!kept)
        return;
    if (lender->bytes > MOST_RETAINED_BYTES)
        lend_free(lender);
    part_digest(shelf, bytes, kept->digest);
    kept->length = bytes.length;
    memcpy(kept->bytes, bytes.bytes, bytes.length);
    kept->next = *bucket_of(lender, kept->digest);
    *bucket_of(lender, kept->digest) = kept;
    lender->bytes += sizeof *kept + bytes.length;
}

void lend_retain(struct ledger *ledger, const struct part *part)
{
    struct buffer old = {.public = true};

    if (ledger->now.ms < ledger->lender.until &&
        ledger->disk.get(ledger->disk.context, part->shelf, part_key(part), &old) == SYMPHONY_OK &&
        old.length > 0)
        keep(&ledger->lender, part->shelf, buffer_span(&old));
    buffer_free(&old);
}

/* No bytes if this host does not have it. */
static struct span find(struct ledger *ledger, const struct part *part, struct buffer *bytes)
{
    for (struct retained *kept = *bucket_of(&ledger->lender, part->digest); kept; kept = kept->next)
        if (digest_equal(kept->digest, part->digest))
            return (struct span){kept->bytes, kept->length};
    return part_read(&ledger->disk, part, bytes) ? buffer_span(bytes) : (struct span){0};
}

void lend_serve(struct ledger *ledger, unsigned host, struct reader *message)
{
    uint64_t serial = get_u64(message);
    size_t count = get_count(message, MAX_WANTED_PARTS);
    struct reader wanted = *message;
    struct buffer bytes = {.public = true};
    struct part part;

    for (size_t i = 0; i < count; i++)
        get_part(message, &part);
    if (!reader_done(message))
        return;
    ledger->lender.until = ledger->now.ms + LENDING_MS;

    /* An answer with nothing in it sends the asker to another peer at once. */
    struct buffer *answer = message_begin(ledger, LEDGER_PARTS);
    put_u64(answer, serial);
    disk_group_reads(&ledger->disk, true);
    while (is_member(ledger, host) && count-- > 0 && answer->length < 3 * FULL_ANSWER_BYTES / 2) {
        get_part(&wanted, &part);

        struct span found = find(ledger, &part, &bytes);
        put_blob(answer, found);
        if (found.length == 0)
            break;
    }
    disk_group_reads(&ledger->disk, false);
    message_post(ledger, host_bit(host));
    buffer_free(&bytes);
}
