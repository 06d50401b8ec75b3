/* Opening the table, and taking turns at its ledger. */
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "mpcd/table/table_inside.h"

#define SECONDS_PER_DAY 86400

/* A scrub always has more to do at once. This leaves the ledger to others most of the time. */
#define SCRUB_REST_MS 10
#define NO_SCRUB (-1)

struct ledger_time table_now(const struct table *table)
{
    const struct table_transport *transport = &table->transport;

    return transport->now ? transport->now(transport->context)
                          : (struct ledger_time){clock_ms(), (uint64_t)time(NULL)};
}

static void wake(const struct table *table)
{
    if (table->transport.wake)
        table->transport.wake(table->transport.context);
}

static void send_message(void *context, unsigned host, struct span message)
{
    const struct table *table = context;

    if (table->transport.send)
        table->transport.send(table->transport.context, host, message);
}

/* A lane calls this, so it must not wait for the ledger. */
static void note_suspicion(void *context, const uint8_t *row)
{
    struct table *table = context;
    struct view *view = &table->view;

    pthread_mutex_lock(&view->lock);
    if (row && view->suspect_count < MAX_SUSPICIONS)
        memcpy(view->suspects[view->suspect_count++], row, LEDGER_KEY_BYTES);
    else
        view->suspects_all = true;
    pthread_mutex_unlock(&view->lock);
    wake(table);
}

static void pass_on_suspicions(struct table *table, int64_t now)
{
    struct view *view = &table->view;
    uint8_t suspects[MAX_SUSPICIONS][LEDGER_KEY_BYTES];

    pthread_mutex_lock(&view->lock);
    size_t count = view->suspect_count;
    bool all = view->suspects_all && !view->status.scrubbing && now >= table->next_scrub;
    memcpy(suspects, view->suspects, sizeof suspects);
    view->suspect_count = 0;
    if (all)
        view->suspects_all = false;
    pthread_mutex_unlock(&view->lock);

    for (size_t i = 0; i < count; i++)
        ledger_suspect(table->ledger, suspects[i]);
    if (all) {
        ledger_scrub(table->ledger);
        table->scrub_began = now;
    }
}

static symphony_status open_ledger(struct table *table)
{
    const struct config *config = table->config;
    struct ledger_disk disk = shelves_disk(&table->shelves);
    struct ledger_owner owner = {table, send_message, waiter_decided, table_notice};
    struct ledger_settings settings = {
        .self = config->host,
        .signer = table->signer,
        .configured = members_of(&config->cluster),
        .lease_seconds = (uint64_t)config->ticket_days * SECONDS_PER_DAY,
        .has_released_rows = store_has_released_rows(table->store),
    };

    memcpy(settings.backup_key, config->backup_key, PUBLIC_KEY_BYTES);
    randombytes_buf(settings.entropy, sizeof settings.entropy);

    symphony_status status = ledger_open(&settings, &disk, &owner, &table->ledger);
    sodium_memzero(&settings, sizeof settings);
    return status;
}

symphony_status table_open(const struct config *config, struct store *store, struct table **table)
{
    struct table *opened = calloc(1, sizeof *opened);

    if (!opened)
        return out_of_memory();
    opened->config = config;
    opened->store = store;
    roster_open(&opened->roster, config);
    opened->scrub_began = NO_SCRUB;
    opened->reachable = host_bit(config->host);
    opened->shelves = (struct shelves){store->database, &store->key, store->cache};
    pthread_mutex_init(&opened->lock, NULL);
    pthread_mutex_init(&opened->view.lock, NULL);
    pthread_cond_init(&opened->errand_due, NULL);
    pthread_cond_init(&opened->view.decided, NULL);
    signer_derive(&opened->signer, &config->identity);

    symphony_status status = open_ledger(opened);
    if (status != SYMPHONY_OK) {
        table_close(opened);
        return status;
    }
    view_take_keyring(opened);
    view_take_status(opened);
    memcpy(opened->newest, opened->view.status.standing.generation, DIGEST_BYTES);
    opened->logged_term = opened->view.status.standing.term;
    store->on_suspicion = note_suspicion;
    store->context = opened;
    *table = opened;
    return SYMPHONY_OK;
}

void table_close(struct table *table)
{
    if (!table)
        return;
    table->store->on_suspicion = NULL;
    ledger_close(table->ledger);
    roster_close(&table->roster);
    sodium_memzero(table, sizeof *table);
    free(table);
}

void table_attach(struct table *table, const struct table_transport *transport)
{
    table->transport = *transport;
}

struct ledger *table_enter(struct table *table)
{
    pthread_mutex_lock(&table->lock);
    return table->ledger;
}

/* Returns when the ledger is next due, if it has asked for `due`. */
static int64_t pace_scrubs(struct table *table, int64_t due)
{
    int64_t now = table_now(table).ms;

    if (table->view.status.scrubbing)
        return due > now ? due : now + SCRUB_REST_MS;
    if (table->scrub_began != NO_SCRUB)
        table->next_scrub = now + REST_PER_CHECK * (now - table->scrub_began);
    table->scrub_began = NO_SCRUB;
    return table->view.suspects_all && table->next_scrub < due ? table->next_scrub : due;
}

static int64_t run_ledger(struct table *table)
{
    pass_on_suspicions(table, table_now(table).ms);

    int64_t due = ledger_run(table->ledger, table_now(table));
    view_take_status(table);
    return pace_scrubs(table, due);
}

void table_leave(struct table *table)
{
    char failure[FAILURE_TEXT_BYTES];

    /* The caller has yet to pass on why its own call failed. */
    snprintf(failure, sizeof failure, "%s", failure_text());
    int64_t due = run_ledger(table);
    describe_failure("%s", failure);

    if (due < table->due) {
        table->due = due;
        wake(table);
    }
    pthread_mutex_unlock(&table->lock);
}

int64_t table_run(struct table *table)
{
    pthread_mutex_lock(&table->lock);
    int64_t due = table->due = run_ledger(table);
    pthread_mutex_unlock(&table->lock);
    return due;
}

void table_link(struct table *table, unsigned host, const uint8_t *identity)
{
    /* A host is known to be down at once, even while the ledger waits for its disk. */
    if (!identity)
        table->reachable &= ~host_bit(host);

    struct ledger *ledger = table_enter(table);
    bool up = identity && roster_has(&table->roster, host, identity);

    if (up)
        table->reachable |= host_bit(host);
    ledger_link(ledger, host, identity);
    table_leave(table);
}

bool table_receive(struct table *table, unsigned host, const uint8_t identity[PUBLIC_KEY_BYTES],
                   struct span message)
{
    struct ledger *ledger = table_enter(table);
    bool well_formed = !roster_has(&table->roster, host, identity) ||
                       ledger_receive(ledger, host, message, table_now(table));

    table_leave(table);
    return well_formed;
}
