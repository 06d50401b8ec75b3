#include "tests/support/courier.h"

#include <stdlib.h>
#include <time.h>

#include "mpcd/base/require.h"
#include "tests/support/test.h"

#define TICK_MS 100

struct dispatch {
    STAILQ_ENTRY(dispatch) entry;
    unsigned from, to;
    size_t length;
    uint8_t bytes[];
};

static void take(void *context, unsigned host, struct span message)
{
    struct stop *stop = context;
    struct dispatch *dispatch = malloc(sizeof *dispatch + message.length);

    require(dispatch != NULL);
    *dispatch = (struct dispatch){
        .from = (unsigned)(stop - stop->courier->stops), .to = host, .length = message.length};
    memcpy(dispatch->bytes, message.bytes, message.length);
    STAILQ_INSERT_TAIL(&stop->courier->bag, dispatch, entry);
}

/* A wait that no message can end is over at once. */
static bool carry_for_a_waiter(void *context, int64_t deadline)
{
    (void)deadline;
    return courier_deliver(((struct stop *)context)->courier);
}

static struct ledger_time tell_time(void *context)
{
    return (struct ledger_time){((struct stop *)context)->courier->ms, (uint64_t)time(NULL)};
}

static const uint8_t *identity_at(const struct courier *courier, unsigned host)
{
    return table_roster(courier->stops[host].table)->config->identity.public_key;
}

void courier_init(struct courier *courier, struct table *const *tables, unsigned count)
{
    *courier = (struct courier){.hosts = host_bit(count) - 1};
    STAILQ_INIT(&courier->bag);
    FOR_EACH_HOST (host, courier->hosts) {
        courier->stops[host] = (struct stop){courier, tables[host]};
        table_attach(tables[host],
                     &(struct table_transport){&courier->stops[host], take,
                                               .wait = carry_for_a_waiter, .now = tell_time});
    }
    FOR_EACH_HOST (host, courier->hosts)
        FOR_EACH_HOST (peer, courier->hosts & ~host_bit(host))
            table_link(tables[host], peer, identity_at(courier, peer));
    courier_pass(courier, SETTLING_MS);
}

void courier_link(struct courier *courier, unsigned host, bool up)
{
    courier->deaf = up ? courier->deaf & ~host_bit(host) : courier->deaf | host_bit(host);
    FOR_EACH_HOST (peer, courier->hosts & ~host_bit(host)) {
        table_link(courier->stops[host].table, peer, up ? identity_at(courier, peer) : NULL);
        table_link(courier->stops[peer].table, host, up ? identity_at(courier, host) : NULL);
    }
    courier_deliver(courier);
}

bool courier_deliver(struct courier *courier)
{
    bool any = !STAILQ_EMPTY(&courier->bag);

    for (struct dispatch *next; (next = STAILQ_FIRST(&courier->bag)); free(next)) {
        STAILQ_REMOVE_HEAD(&courier->bag, entry);
        if (!hosts_have(courier->deaf, next->from) && !hosts_have(courier->deaf, next->to))
            require(table_receive(courier->stops[next->to].table, next->from,
                                  identity_at(courier, next->from),
                                  (struct span){next->bytes, next->length}));
    }
    return any;
}

void courier_pass(struct courier *courier, int64_t ms)
{
    for (int64_t end = courier->ms + ms; courier->ms < end;) {
        courier->ms += TICK_MS;
        FOR_EACH_HOST (host, courier->hosts)
            table_run(courier->stops[host].table);
        courier_deliver(courier);
    }
}
