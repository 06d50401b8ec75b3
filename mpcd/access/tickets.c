#include "mpcd/access/tickets.h"

#include <string.h>

#include "proto/digest.h"

void lease_binding(struct lease_id lease, uint8_t binding[DIGEST_BYTES])
{
    digest_of(binding, "symphony lease", (struct span){(const uint8_t *)&lease, sizeof lease});
}

enum seed_set seeds_for(enum ticket_kind kind)
{
    return kind == TICKET_STREAM ? SEEDS_STREAMS : SEEDS_LEASES;
}

/* Sets the ticket's tags, for all the seeds that this host holds. */
static void make_tags(struct ticket *ticket, const struct seeds *seeds,
                      const uint8_t binding[DIGEST_BYTES])
{
    uint8_t message[DIGEST_BYTES], subkey[DIGEST_BYTES];
    struct digest digest;

    digest_begin(&digest, "symphony ticket body");
    digest_add(&digest, binding, DIGEST_BYTES);
    digest_add(&digest, ticket->encoded.bytes, ticket->encoded.length);
    digest_end(&digest, message, sizeof message);

    ticket->tagged = seeds->of.held;
    FOR_EACH_HOST (host, ticket->tagged) {
        digest_of(subkey, "symphony ticket key",
                  (struct span){seeds->of.seeds[host], LEDGER_SEED_BYTES});
        crypto_generichash(ticket->tags[host], TICKET_TAG_BYTES, message, sizeof message, subkey,
                           sizeof subkey);
    }
    sodium_memzero(subkey, sizeof subkey);
}

void ticket_issue(struct buffer *view, const struct seeds *seeds,
                  const uint8_t binding[DIGEST_BYTES], struct ticket_body body)
{
    struct buffer encoded = {0};

    memcpy(body.generation, seeds->generation, DIGEST_BYTES);
    body.hosts = seeds->hosts;
    put_ticket_body(&encoded, &body);

    struct ticket ticket = {buffer_span(&encoded)};
    make_tags(&ticket, seeds, binding);
    put_ticket(view, &ticket, ticket.tagged);
    view->failed |= encoded.failed;
    buffer_free(&encoded);
}

bool ticket_open(struct host *host, struct span view, enum ticket_kind kind,
                 const uint8_t binding[DIGEST_BYTES], struct ticket *ticket, struct seeds *seeds)
{
    if (!ticket_read(view, ticket) || ticket->body.kind != kind ||
        table_seeds(host->table, ticket->body.generation, seeds_for(kind), seeds) != SYMPHONY_OK)
        return false;

    struct ticket right = {ticket->encoded};
    make_tags(&right, seeds, binding);

    bool genuine = ticket->tagged == right.tagged &&
                   sodium_memcmp(ticket->tags, right.tags, sizeof right.tags) == 0;
    sodium_memzero(right.tags, sizeof right.tags);
    return genuine;
}
