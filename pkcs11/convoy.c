#include "pkcs11/convoy.h"

#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define MOST_RIDERS 256
#define SHORT_BYTES 256
#define ROUTES 16

/* How long a leader waits for the threads of the last convoy to come back. */
#define GATHER_US 500

struct rider {
    symphony_message message;
    sem_t woken;
    bool leads;
    char cause[FAILURE_TEXT_BYTES];
};

/* All who compute alike. One convoy at a time is on its way, and the next forms meanwhile. */
struct route {
    const symphony_key *key;
    symphony_params params;
    bool in_use; /* it has a leader */
    int64_t last_arrival;
    struct rider *waiting[MOST_RIDERS];
    size_t count, expected;
    pthread_cond_t complete;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct route routes[ROUTES];

void convoys_forget(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    memset(routes, 0, sizeof routes);
}

static bool goes_there(const struct route *route, const symphony_key *key,
                       const symphony_params *params)
{
    const symphony_params *its = &route->params;

    return route->key == key && its->mechanism == params->mechanism &&
           its->usage == params->usage && its->flags == params->flags &&
           its->tag_bytes == params->tag_bytes;
}

/* NULL if there is no room. A route that is idle keeps its count, for those who are about to
 * return. */
static struct route *route_for(const symphony_key *key, const symphony_params *params)
{
    struct route *idle = NULL;

    for (struct route *route = routes; route < routes + ROUTES; route++) {
        if (goes_there(route, key, params))
            return route->count < MOST_RIDERS ? route : NULL;
        if (!route->in_use && (!idle || route->last_arrival < idle->last_arrival))
            idle = route;
    }
    if (idle)
        *idle = (struct route){key,
                               {sizeof *params, params->mechanism, params->usage, params->flags,
                                .tag_bytes = params->tag_bytes},
                               .complete = PTHREAD_COND_INITIALIZER};
    return idle;
}

/* With the lock. Takes the riders who are there once all are back, or once they have had their
 * time. */
static size_t gather(struct route *route, struct rider *riders[MOST_RIDERS])
{
    int64_t end = route->last_arrival + GATHER_US;
    struct timespec deadline = {end / 1000000, end % 1000000 * 1000};

    while (route->count < route->expected &&
           pthread_cond_clockwait(&route->complete, &lock, CLOCK_MONOTONIC, &deadline) == 0)
        continue;

    size_t count = route->count;
    memcpy((void *)riders, (void *)route->waiting, count * sizeof(struct rider *));
    route->count = 0;
    return count;
}

static void travel(symphony_client *client, const struct route *route, struct rider *const *riders,
                   size_t count)
{
    symphony_message messages[MOST_RIDERS];

    for (size_t i = 0; i < count; i++)
        messages[i] = riders[i]->message;

    symphony_status status = symphony_many(client, route->key, &route->params, messages, count);
    for (size_t i = 0; i < count; i++) {
        riders[i]->message = messages[i];
        if (status != SYMPHONY_E_VERDICT)
            riders[i]->message.status = status;

        /* One rider's bad message must not fail the others. */
        if (status == SYMPHONY_E_USAGE)
            riders[i]->message.status =
                symphony_many(client, route->key, &route->params, &riders[i]->message, 1);
        if (riders[i]->message.status != SYMPHONY_OK)
            snprintf(riders[i]->cause, FAILURE_TEXT_BYTES, "%s", failure_text());
    }
}

/* The leader is the first of its convoy. It then hands the route to the first of the next. */
static void lead(symphony_client *client, struct route *route)
{
    struct rider *riders[MOST_RIDERS], *successor = NULL;

    pthread_mutex_lock(&lock);
    size_t count = gather(route, riders);
    pthread_mutex_unlock(&lock);

    travel(client, route, riders, count);

    pthread_mutex_lock(&lock);
    route->last_arrival = clock_us();
    route->expected = count + route->count;
    route->in_use = route->count > 0;
    if (route->in_use)
        successor = route->waiting[0];
    pthread_mutex_unlock(&lock);

    for (size_t i = 1; i < count; i++)
        sem_post(&riders[i]->woken);
    if (successor) {
        successor->leads = true;
        sem_post(&successor->woken);
    }
}

/* Returns the route that the rider has joined, or NULL. Sets `leads` if nobody else does. */
static struct route *join(struct rider *rider, const symphony_key *key,
                          const symphony_params *params, bool *leads)
{
    pthread_mutex_lock(&lock);
    struct route *route = route_for(key, params);
    if (route) {
        *leads = !route->in_use;
        route->in_use = true;
        route->waiting[route->count++] = rider;
        if (route->count == route->expected)
            pthread_cond_signal(&route->complete);
    }
    pthread_mutex_unlock(&lock);
    return route;
}

static symphony_status ride(symphony_client *client, const symphony_key *key,
                            const symphony_params *params, symphony_message *message)
{
    struct rider rider = {*message};
    bool leads = false;

    sem_init(&rider.woken, 0, 0);

    bool is_short = message->in_bytes + message->aad_bytes + message->iv_bytes <= SHORT_BYTES;
    struct route *route =
        key && is_short && params->custom_bytes == 0 ? join(&rider, key, params, &leads) : NULL;
    if (!route)
        return symphony_many(client, key, params, message, 1);
    while (!leads && sem_wait(&rider.woken) != 0)
        continue;
    if (leads || rider.leads)
        lead(client, route);
    *message = rider.message;
    /* NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): gather took it off the route */
    return message->status == SYMPHONY_OK ? SYMPHONY_OK : fail(message->status, "%s", rider.cause);
}

symphony_status convoy_send(symphony_client *client, const symphony_key *key,
                            const symphony_params *params, symphony_message *message)
{
    int cancel_state = 0;

    /* Riders wait on semaphores, which an application's mutexes cannot stand in for. */
    if (locks_are_the_applications())
        return symphony_many(client, key, params, message, 1);

    /* Other threads write to a rider's stack, and wait for a leader. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);

    symphony_status status = ride(client, key, params, message);
    pthread_setcancelstate(cancel_state, NULL);
    return status;
}
