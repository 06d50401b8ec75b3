#include "client/route.h"

#include <sodium.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A fault that comes back at each try takes about a tenth of a caller's time. */
#define REST_FACTOR 10
#define LEAST_REST_MS 2000

/* Short, since asking again costs one welcome. */
#define TROUBLED_MS 10000

struct route {
    unsigned hosts, coin;
    _Atomic unsigned absent;
    _Atomic int64_t scout_at[MAX_HOSTS], avoided_until[MAX_HOSTS];
    _Atomic int64_t shunned_at[MAX_TRIOS], shunned_until[MAX_TRIOS], troubled_until[MAX_TRIOS];
};

struct route *route_new(unsigned hosts)
{
    struct route *route = calloc(1, sizeof *route);

    if (!route)
        return NULL;
    route->hosts = hosts;
    route->coin = randombytes_random();
    return route;
}

void route_free(struct route *route)
{
    free(route);
}

static unsigned number_of(unsigned trio)
{
    return trio_number(trio_of(trio));
}

/* What speaks against a trio, the gravest first. */
enum { ABSENT_HOSTS, SHUNNED, TROUBLED, AVOIDED_HOSTS, SUSPICION, PREFERENCE, DEMERITS };

/* A route as it stands at one moment. */
struct outlook {
    unsigned absent, avoided, first_choice, second_choice;
    uint64_t shunned, troubled;
    uint8_t suspicion[MAX_HOSTS]; /* how many shunned or troubled trios each host is in */
};

/* Six hosts run two trios side by side. The process id spreads the children of one parent. */
static void set_choices(struct outlook *outlook, const struct route *route)
{
    unsigned first = trio_hosts(trio_of(route->hosts));
    unsigned next = trio_hosts(trio_of(route->hosts & ~first));
    bool heads = (route->coin ^ (unsigned)getpid()) & 1;

    outlook->first_choice = heads ? first : next;
    outlook->second_choice = heads ? next : first;
}

static struct outlook outlook_of(const struct route *route, bool changes)
{
    struct outlook outlook = {route->absent};
    int64_t now = clock_ms();

    FOR_EACH_HOST (host, route->hosts)
        outlook.avoided |= route->avoided_until[host] > now ? host_bit(host) : 0;
    FOR_EACH_TRIO (trio, route->hosts) {
        outlook.shunned |= route->shunned_until[number_of(trio)] > now ? trio_bit(trio) : 0;
        outlook.troubled |= route->troubled_until[number_of(trio)] > now ? trio_bit(trio) : 0;
        if ((outlook.shunned | outlook.troubled) & trio_bit(trio))
            FOR_EACH_HOST (host, trio)
                outlook.suspicion[host]++;
    }
    if (!changes && hosts_count(route->hosts) >= 2 * PARTIES)
        set_choices(&outlook, route);
    return outlook;
}

/* Suspicion is what leaves out each member of a failed trio in turn, or all of them at once. */
static void judge(const struct outlook *outlook, unsigned trio, uint8_t demerits[DEMERITS])
{
    demerits[ABSENT_HOSTS] = (uint8_t)hosts_count(trio & outlook->absent);
    demerits[SHUNNED] = (outlook->shunned & trio_bit(trio)) != 0;
    demerits[TROUBLED] = (outlook->troubled & trio_bit(trio)) != 0;
    demerits[AVOIDED_HOSTS] = (uint8_t)hosts_count(trio & outlook->avoided);
    demerits[SUSPICION] = 0;
    FOR_EACH_HOST (host, trio)
        demerits[SUSPICION] += outlook->suspicion[host];
    demerits[PREFERENCE] = trio == outlook->first_choice    ? 0
                           : trio == outlook->second_choice ? 1
                                                            : 2;
}

unsigned route_choose(const struct route *route, unsigned among, uint64_t excluded, bool changes)
{
    struct outlook outlook = outlook_of(route, changes);
    uint8_t least[DEMERITS], demerits[DEMERITS];
    unsigned best = 0;

    FOR_EACH_TRIO (trio, among & route->hosts) {
        judge(&outlook, trio, demerits);
        if (!(excluded & trio_bit(trio)) && (best == 0 || memcmp(demerits, least, DEMERITS) < 0)) {
            memcpy(least, demerits, DEMERITS);
            best = trio;
        }
    }
    return best;
}

int64_t rest_after(int64_t cost_ms)
{
    return (int64_t)min_size(max_size((size_t)cost_ms * REST_FACTOR, LEAST_REST_MS), SHUNNED_MS);
}

void route_note_absent(struct route *route, unsigned host, int64_t scout_at)
{
    route->scout_at[host] = scout_at;
    route->absent |= host_bit(host);
}

void route_note_found(struct route *route, unsigned hosts)
{
    route->absent &= ~hosts;
}

bool route_is_absent(const struct route *route, unsigned host)
{
    return hosts_have(route->absent, host);
}

bool route_claim_scouting(struct route *route, unsigned host, int64_t next)
{
    int64_t due = route->scout_at[host];

    return due <= clock_ms() && atomic_compare_exchange_strong(&route->scout_at[host], &due, next);
}

void route_put_off_scouting(struct route *route, unsigned host, int64_t next)
{
    route->scout_at[host] = next;
}

void route_avoid(struct route *route, unsigned host, int64_t until)
{
    route->avoided_until[host] = until;
}

void route_shun(struct route *route, unsigned trio, int64_t until)
{
    route->shunned_at[number_of(trio)] = clock_ms();
    if (route->shunned_until[number_of(trio)] < until)
        route->shunned_until[number_of(trio)] = until;
}

void route_note_troubled(struct route *route, unsigned host, uint64_t trios)
{
    FOR_EACH_TRIO (trio, route->hosts)
        if (hosts_have(trio, host) && (trios & trio_bit(trio)))
            route->troubled_until[number_of(trio)] = clock_ms() + TROUBLED_MS;
}

bool route_is_troubled(const struct route *route, unsigned trio)
{
    return route->troubled_until[number_of(trio)] > clock_ms();
}

void route_note_served(struct route *route, unsigned trio, int64_t asked_at)
{
    route_note_found(route, trio);
    if (route->shunned_at[number_of(trio)] < asked_at)
        route->shunned_until[number_of(trio)] = 0;
}
