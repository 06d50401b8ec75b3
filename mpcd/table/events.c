/* What the table does about the ledger's events. */
#include <inttypes.h>
#include <string.h>

#include "mpcd/base/log.h"
#include "mpcd/table/table_inside.h"

static void renew_links(const struct table *table, unsigned hosts)
{
    FOR_EACH_HOST (host, hosts & ~host_bit(table->config->host))
        if (table->transport.renew)
            table->transport.renew(table->transport.context, host);
}

/* Whoever stole the old seeds may have the links' keys too, so those must change before any new
 * seed travels. The ledger gives only seeds that are in its keyring, so this comes in time. */
static void follow_keyring(struct table *table)
{
    const struct held_generation *newest = ledger_newest_generation(ledger_keyring(table->ledger));

    view_take_keyring(table);
    if (!newest || digest_equal(newest->name, table->newest))
        return;
    memcpy(table->newest, newest->name, DIGEST_BYTES);
    cache_clear(table->store->cache);
    table->generations++;
    renew_links(table, roster_now(&table->roster)->linked.hosts);
}

static void follow_standing(struct table *table)
{
    const struct ledger_standing *standing = &table->view.status.standing;

    view_take_status(table);
    if (standing->term != table->logged_term && standing->sequencing.kind == SEQUENCER_ETCD)
        log_line("term %" PRIu64 " has begun, with etcd as the sequencer", standing->term);
    else if (standing->term != table->logged_term)
        log_line("term %" PRIu64 " has begun, with party %u as the keeper", standing->term,
                 standing->keeper);
    table->logged_term = standing->term;
}

static void report_repair(struct table *table)
{
    uint64_t rows = table->shelves.rows_written - table->rows_before_repair;

    table->repairs += rows;

    /* A row that should not have been there may have had no entry in the catalog to name it. */
    cache_clear(table->store->cache);
    log_line("the table is sound again: %" PRIu64 " of its rows repaired from the other hosts",
             rows);
}

void table_notice(void *context, enum ledger_event event, unsigned host)
{
    struct table *table = context;

    switch (event) {
    case EVENT_TABLE:
        follow_standing(table);
        break;
    case EVENT_STANDING:
        follow_standing(table);
        peers_follow(table, &table->view.status.standing, true);
        break;
    case EVENT_KEYRING:
        follow_keyring(table);
        break;
    case EVENT_SEEDS_SENT:
        renew_links(table, host_bit(host));
        break;
    case EVENT_SEEDS_WIPED: /* The shelves have seen to the files. */
        break;
    case EVENT_DAMAGE:
        table->rows_before_repair = table->shelves.rows_written;
        log_line("a part of the table in the store %s seems damaged; checking and fetching it",
                 database_path(table->store->database));
        break;
    case EVENT_REPAIRED:
        report_repair(table);
        break;
    case EVENT_ERRAND:
        pthread_cond_signal(&table->errand_due);
        break;
    case EVENT_CHEATER:
        log_line("party %u has cheated: it signed two blocks for one height; see `mpcctl status`",
                 host);
        break;
    }
}
