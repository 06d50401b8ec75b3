#include "mpcd/ledger/ledger.h"

#include <stdlib.h>

#include "mpcd/ledger/founding.h"
#include "mpcd/ledger/history.h"
#include "mpcd/ledger/peers.h"
#include "mpcd/ledger/state.h"
#include "mpcd/ledger/warrant.h"

static void load_head(struct ledger *ledger)
{
    struct part head = head_part(present_table(ledger)->root);
    struct buffer bytes = {.public = true};

    ledger->has_head =
        part_read(&ledger->disk, &head, &bytes) && head_decode(buffer_span(&bytes), &ledger->head);
    buffer_free(&bytes);
    if (ledger->has_head)
        seeds_follow_table(ledger);
    else
        ledger_suspect(ledger, head.place.prefix);
}

static symphony_status load(struct ledger *ledger)
{
    symphony_status status = pledges_load(&ledger->disk, &ledger->pledges);

    TRY(status == SYMPHONY_E_NO_KEY ? SYMPHONY_OK : status);
    if (sodium_is_zero(ledger->pledges.nonce, ID_BYTES)) {
        struct digest digest;

        digest_begin(&digest, "symphony ledger nonce");
        digest_add(&digest, ledger->settings.entropy, SECRET_BYTES);
        digest_end(&digest, ledger->pledges.nonce, ID_BYTES);
        ledger->nonce_is_new = true;
    }
    TRY(peers_open(ledger));
    if (ledger->pledges.founded)
        load_head(ledger);
    return SYMPHONY_OK;
}

static void ignore(void *context, enum ledger_event event, unsigned host)
{
    (void)context, (void)event, (void)host;
}

symphony_status ledger_open(const struct ledger_settings *settings, const struct ledger_disk *disk,
                            const struct ledger_owner *owner, struct ledger **ledger)
{
    struct ledger *opened = calloc(1, sizeof *opened);

    if (!opened)
        return out_of_memory();
    opened->settings = *settings;
    opened->disk = *disk;
    opened->owner.notice = ignore; /* the owner cannot ask about a ledger that it does not have */
    opened->self = opened->seeds.keyring.self = settings->self;
    opened->seeds.has_unlisted = true;
    opened->fetch.stack.public = opened->chain.block.public = true;

    symphony_status status = load(opened);
    if (status != SYMPHONY_OK) {
        ledger_close(opened);
        return status;
    }
    opened->owner = *owner;
    opened->was_serving = may_serve(opened);
    *ledger = opened;
    return SYMPHONY_OK;
}

void ledger_close(struct ledger *ledger)
{
    if (!ledger)
        return;
    chain_forget_draft(ledger);
    migration_end(ledger);
    keeper_free(&ledger->keeper);
    etcd_free(&ledger->etcd);
    waits_free(&ledger->waits);
    notes_free(&ledger->notes);
    lend_free(&ledger->lender);
    buffer_free(&ledger->fetch.stack);
    buffer_free(&ledger->message);
    sodium_memzero(ledger, sizeof *ledger);
    free(ledger);
}

symphony_status ledger_mark_restored(const struct ledger_disk *disk)
{
    struct pledges pledges;
    symphony_status status = pledges_load(disk, &pledges);

    if (status != SYMPHONY_OK)
        return status == SYMPHONY_E_NO_KEY ? SYMPHONY_OK : status;
    pledges.restored = true;
    memset(pledges.nonce, 0, ID_BYTES); /* so that ledger_open() draws another */
    if (consent_is(&pledges.consent, CONSENT_MEMBERS))
        pledges.consent = (struct consent){0};
    disk->begin(disk->context);
    status = pledges_store(disk, &pledges);

    symphony_status ended = disk->end(disk->context, status == SYMPHONY_OK);
    return status == SYMPHONY_OK ? ended : status;
}

/* Verdicts come before each block, since the table is not acknowledged for a moment after it. */
static void move_on(struct ledger *ledger)
{
    do {
        waits_decide(ledger);
        seeds_tidy(ledger);
    } while (chain_advance(ledger));
}

bool ledger_receive(struct ledger *ledger, unsigned host, struct span message,
                    struct ledger_time now)
{
    static void (*const handlers[LEDGER_MESSAGES])(struct ledger *, unsigned, struct reader *) = {
        [LEDGER_NEWS] = gossip_receive,      [LEDGER_OFFER] = keeper_receive,
        [LEDGER_WANT_BLOCK] = chain_serve,   [LEDGER_BLOCK] = chain_receive,
        [LEDGER_WANT_PARTS] = lend_serve,    [LEDGER_PARTS] = fetch_receive,
        [LEDGER_WANT_SEEDS] = seeds_serve,   [LEDGER_SEEDS] = seeds_receive,
        [LEDGER_WANT_START] = history_serve, [LEDGER_START] = history_receive,
    };
    struct reader reader = reader_of(message);

    get_format(&reader);

    unsigned type = get_below(&reader, LEDGER_MESSAGES);
    if (reader.failed || message.length > LEDGER_MAX_MESSAGE_BYTES)
        return false;
    if (!hosts_have(linked_peers(ledger), host))
        return true;
    ledger->now = now;
    if (type == LEDGER_BLOCK)
        move_on(ledger);
    handlers[type](ledger, host, &reader);
    return reader_done(&reader);
}

int64_t ledger_run(struct ledger *ledger, struct ledger_time now)
{
    ledger->now = now;
    ledger->wake_at = now.ms + SLOW_TICK_MS;

    /* Nothing else may need the disk, and lanes refuse changes until it is seen to work. */
    if (ledger->disk_failed && is_due(ledger, ledger->disk_retry_at))
        pledge(ledger, &ledger->pledges);

    /* A refounding may name it, and must still be known for this disk's after a restart. */
    if (ledger->nonce_is_new && !ledger->disk_failed)
        ledger->nonce_is_new = pledge(ledger, &ledger->pledges) != SYMPHONY_OK;
    fetch_advance(ledger);
    move_on(ledger);
    term_complete(ledger);
    catch_up_advance(ledger);
    notes_review(ledger);
    recovery_advance(ledger);
    founding_advance(ledger);
    warrant_gather(ledger);
    term_advance(ledger);
    waits_offer(ledger);
    present_sequencer(ledger)->advance(ledger);
    damage_scrub(ledger);
    lend_expire(ledger);
    gossip_send(ledger);
    seeds_ask(ledger);
    history_ask(ledger);
    if (ledger->was_serving != may_serve(ledger)) {
        ledger->was_serving = !ledger->was_serving;
        notify(ledger, EVENT_STANDING, ledger->self);
    }
    return ledger->wake_at;
}
