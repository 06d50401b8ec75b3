/* Cheating about the time. The orders' number is in seconds. */
#include <time.h>

#include "tests/cheater/cheater.h"

#define PAST_ANY_GRACE_SECONDS ((time_t)100 * 366 * 24 * 60 * 60)

/* While a lane judges a purge of the cheater's own. */
static _Thread_local bool hurries_a_purge;

void hurry_purge(bool hurries)
{
    hurries_a_purge = hurries;
}

WRAPPED(time);
time_t __wrap_time(time_t *out)
{
    struct orders orders = read_orders();
    time_t now = __real_time(NULL);

    if (ordered(&orders, "clock-ahead"))
        now += orders.number;
    else if (ordered(&orders, "clock-behind"))
        now -= orders.number;
    else if (hurries_a_purge)
        now += PAST_ANY_GRACE_SECONDS;
    if (out)
        *out = now;
    return now;
}

/* The purge is proposed with the true time, so only the grace stands in its way. */
WRAPPED(ledger_entry_check_time);
symphony_status __wrap_ledger_entry_check_time(uint64_t proposed, unsigned proposer,
                                               uint64_t own_clock)
{
    return __real_ledger_entry_check_time(proposed, proposer,
                                          hurries_a_purge ? proposed : own_clock);
}

/* It asks for the end of every deleted key at once. */
WRAPPED(store_next_deleted);
bool __wrap_store_next_deleted(struct store *store, uint64_t time, const uint8_t after[ID_BYTES],
                               uint8_t id[ID_BYTES])
{
    struct orders orders = read_orders();

    return __real_store_next_deleted(store, ordered(&orders, "purge-early") ? INT64_MAX : time,
                                     after, id);
}
