#include "mpcd/etcd/runner.h"

#include <string.h>

#include "mpcd/base/log.h"
#include "mpcd/base/thread.h"
#include "mpcd/etcd/client.h"
#include "mpcd/table/errands.h"

struct runner {
    struct table *table;
    struct etcd_client *client; /* or NULL */
    uint8_t place[DIGEST_BYTES];
    uint64_t access_changes;
    bool in_trouble;
};

static symphony_status open_client(struct runner *runner)
{
    struct buffer access = {0};
    symphony_status status = table_get_access(runner->table, runner->place, &access);

    if (status == SYMPHONY_OK)
        status = etcd_open(buffer_span(&access), &runner->client);
    else
        describe_failure("this host has no URLs for it: run `mpcctl sequencer --etcd` here too");
    buffer_free(&access);
    return status;
}

static symphony_status find_client(struct runner *runner, const uint8_t place[DIGEST_BYTES])
{
    uint64_t changes = table_access_changes(runner->table);

    if (runner->client && runner->access_changes == changes &&
        memcmp(runner->place, place, DIGEST_BYTES) == 0)
        return SYMPHONY_OK;
    etcd_close(runner->client);
    runner->client = NULL;
    runner->access_changes = changes;
    memcpy(runner->place, place, DIGEST_BYTES);
    return open_client(runner);
}

static void log_change(struct runner *runner, const char *trouble)
{
    if (trouble && !runner->in_trouble)
        log_line("etcd cannot be used: %s", trouble);
    if (!trouble && runner->in_trouble)
        log_line("etcd answers again");
    runner->in_trouble = trouble != NULL;
}

static void *run_errands(void *table)
{
    struct runner runner = {table};

    for (;;) {
        struct ledger_errand errand;
        struct ledger_answer answer;

        table_await_errand(table, &errand);
        if (find_client(&runner, errand.place) == SYMPHONY_OK)
            etcd_run(runner.client, &errand, &answer);
        else
            answer = (struct ledger_answer){failure_text()};
        log_change(&runner, answer.trouble);
        table_end_errand(table, &errand, &answer);
    }
    return NULL;
}

symphony_status runner_start(struct table *table)
{
    return start_thread(run_errands, table, "mpcd-etcd");
}
