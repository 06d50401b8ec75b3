#include "mpcd/access/leases.h"

#include <pthread.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#define BUCKETS 1024

struct holding {
    LIST_ENTRY(holding) in_bucket, in_lease;
    struct lease *lease;
    uint8_t name[ID_BYTES];
    size_t bytes;
    uint8_t value[];
};

struct lease {
    LIST_ENTRY(lease) entry;
    struct lease_id id;
    size_t connections, count;
    int64_t expiry; /* once there is no connection */
    LIST_HEAD(, holding) holdings;
};

struct leases {
    pthread_mutex_t lock;
    struct cache *cache;
    size_t count; /* of holdings */
    LIST_HEAD(, lease) all;
    LIST_HEAD(bucket, holding) buckets[BUCKETS];
};

static struct bucket *bucket_of(struct leases *leases, const uint8_t name[ID_BYTES])
{
    return &leases->buckets[((size_t)name[0] << 8 | name[1]) % BUCKETS];
}

static struct lease *find_lease(struct leases *leases, struct lease_id id)
{
    struct lease *lease = LIST_FIRST(&leases->all);

    while (lease && memcmp(&lease->id, &id, sizeof id) != 0)
        lease = LIST_NEXT(lease, entry);
    return lease;
}

static void drop(struct leases *leases, struct holding *holding, enum lease_access access)
{
    if (access == LEASE_DESTROY)
        cache_forget(leases->cache, holding->name);
    LIST_REMOVE(holding, in_bucket);
    LIST_REMOVE(holding, in_lease);
    holding->lease->count--;
    leases->count--;
    sodium_memzero(holding->value, holding->bytes);
    free(holding);
}

static void end_lease(struct leases *leases, struct lease *lease)
{
    for (struct holding *holding = LIST_FIRST(&lease->holdings), *next; holding; holding = next) {
        next = LIST_NEXT(holding, in_lease);
        drop(leases, holding, LEASE_DESTROY);
    }
    LIST_REMOVE(lease, entry);
    free(lease);
}

struct leases *leases_new(struct cache *cache)
{
    struct leases *leases = calloc(1, sizeof *leases);

    if (leases) {
        pthread_mutex_init(&leases->lock, NULL);
        leases->cache = cache;
    }
    return leases;
}

void leases_free(struct leases *leases)
{
    for (struct lease *lease = LIST_FIRST(&leases->all), *next; lease; lease = next) {
        next = LIST_NEXT(lease, entry);
        end_lease(leases, lease);
    }
    free(leases);
}

symphony_status lease_connect(struct leases *leases, struct lease_id id)
{
    pthread_mutex_lock(&leases->lock);

    struct lease *lease = find_lease(leases, id);
    if (!lease && (lease = calloc(1, sizeof *lease))) {
        lease->id = id;
        LIST_INSERT_HEAD(&leases->all, lease, entry);
    }
    if (lease)
        lease->connections++;

    pthread_mutex_unlock(&leases->lock);
    return lease ? SYMPHONY_OK : out_of_memory();
}

void lease_disconnect(struct leases *leases, struct lease_id id, int64_t now)
{
    pthread_mutex_lock(&leases->lock);

    struct lease *lease = find_lease(leases, id);
    lease->expiry = now + LEASE_GRACE_MS;
    if (--lease->connections == 0 && lease->count == 0)
        end_lease(leases, lease);

    pthread_mutex_unlock(&leases->lock);
}

bool lease_is_connected(struct leases *leases, struct lease_id id)
{
    pthread_mutex_lock(&leases->lock);

    const struct lease *lease = find_lease(leases, id);
    bool connected = lease && lease->connections > 0;

    pthread_mutex_unlock(&leases->lock);
    return connected;
}

void leases_expire(struct leases *leases, int64_t now)
{
    pthread_mutex_lock(&leases->lock);
    for (struct lease *lease = LIST_FIRST(&leases->all), *next; lease; lease = next) {
        next = LIST_NEXT(lease, entry);
        if (lease->connections == 0 && lease->expiry <= now)
            end_lease(leases, lease);
    }
    pthread_mutex_unlock(&leases->lock);
}

static size_t holdings_of_client(const struct leases *leases, struct lease_id id)
{
    size_t count = 0;

    for (const struct lease *lease = LIST_FIRST(&leases->all); lease;
         lease = LIST_NEXT(lease, entry))
        count += memcmp(lease->id.client, id.client, PUBLIC_KEY_BYTES) == 0 ? lease->count : 0;
    return count;
}

static symphony_status add_holding(struct leases *leases, struct lease *lease,
                                   const uint8_t name[ID_BYTES], const void *value, size_t bytes)
{
    if (!lease)
        return fail(SYMPHONY_E_UNAVAILABLE, "the client has gone");
    if (lease->count >= MAX_HOLDINGS_PER_LEASE)
        return fail(SYMPHONY_E_DENIED,
                    "a process may have %d temporary keys and open streams: delete or finish some",
                    MAX_HOLDINGS_PER_LEASE);
    if (holdings_of_client(leases, lease->id) >= MAX_HOLDINGS_PER_CLIENT)
        return fail(SYMPHONY_E_DENIED,
                    "a client may have %d temporary keys and open streams, those of processes that "
                    "have just ended included",
                    MAX_HOLDINGS_PER_CLIENT);
    if (leases->count >= MAX_HOLDINGS)
        return fail(SYMPHONY_E_UNAVAILABLE,
                    "it holds as many temporary keys as it may; try again later");

    struct holding *holding = malloc(sizeof *holding + bytes);
    if (!holding)
        return out_of_memory();
    *holding = (struct holding){.lease = lease, .bytes = bytes};
    memcpy(holding->name, name, ID_BYTES);
    memcpy(holding->value, value, bytes);
    LIST_INSERT_HEAD(bucket_of(leases, name), holding, in_bucket);
    LIST_INSERT_HEAD(&lease->holdings, holding, in_lease);
    lease->count++;
    leases->count++;
    return SYMPHONY_OK;
}

static struct holding *find_holding(struct leases *leases, struct lease_id id,
                                    const uint8_t name[ID_BYTES], size_t bytes)
{
    struct holding *holding = LIST_FIRST(bucket_of(leases, name));

    while (holding && memcmp(holding->name, name, ID_BYTES) != 0)
        holding = LIST_NEXT(holding, in_bucket);
    return holding && holding->bytes == bytes && memcmp(&holding->lease->id, &id, sizeof id) == 0
               ? holding
               : NULL;
}

symphony_status lease_put(struct leases *leases, struct lease_id id, const uint8_t name[ID_BYTES],
                          const void *value, size_t bytes)
{
    pthread_mutex_lock(&leases->lock);

    struct holding *earlier = find_holding(leases, id, name, bytes);
    if (earlier)
        drop(leases, earlier, LEASE_DESTROY);

    symphony_status status = add_holding(leases, find_lease(leases, id), name, value, bytes);
    pthread_mutex_unlock(&leases->lock);
    return status;
}

bool lease_get(struct leases *leases, struct lease_id id, const uint8_t name[ID_BYTES],
               enum lease_access access, void *value, size_t bytes)
{
    pthread_mutex_lock(&leases->lock);

    struct holding *holding = find_holding(leases, id, name, bytes);
    bool found = holding != NULL;
    if (found)
        memcpy(value, holding->value, bytes);
    if (found && access != LEASE_READ)
        drop(leases, holding, access);

    pthread_mutex_unlock(&leases->lock);
    return found;
}
