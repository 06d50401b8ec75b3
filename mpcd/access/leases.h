/*
 * What a daemon keeps in memory for one client process: the positions of streams whose IV the
 * cluster chose, and for a client of protocol 1 its temporary keys. A lease lasts while its process
 * has a connection, and for a while after. Safe for all threads.
 */
#ifndef MPCD_ACCESS_LEASES_H
#define MPCD_ACCESS_LEASES_H

#include "mpcd/store/cache.h"
#include "proto/identity.h"

#define LEASE_GRACE_MS ((int64_t)10 * 60 * 1000)
#define MAX_HOLDINGS_PER_LEASE 4096
#define MAX_HOLDINGS_PER_CLIENT 8192
#define MAX_HOLDINGS 16384

/* The same at all three daemons. The client's key is the channel's, so none can name another's. */
struct lease_id {
    uint8_t client[PUBLIC_KEY_BYTES], process[ID_BYTES];
};

struct leases;

/* What `cache` holds for a temporary key is forgotten with the key. */
struct leases *leases_new(struct cache *cache);
void leases_free(struct leases *leases);

/* For each connection, as it opens and as it closes. */
symphony_status lease_connect(struct leases *leases, struct lease_id id);
void lease_disconnect(struct leases *leases, struct lease_id id, int64_t now);
bool lease_is_connected(struct leases *leases, struct lease_id id);

/* Wipes the leases whose grace has run out. */
void leases_expire(struct leases *leases, int64_t now);

/* A holding has a uniformly random name. It is found or replaced only with its lease and size. */
symphony_status lease_put(struct leases *leases, struct lease_id id, const uint8_t name[ID_BYTES],
                          const void *value, size_t bytes);

enum lease_access {
    LEASE_READ,
    LEASE_TAKE,    /* of several lanes that try, one gets it */
    LEASE_DESTROY, /* and with it all that was computed from it */
};

bool lease_get(struct leases *leases, struct lease_id id, const uint8_t name[ID_BYTES],
               enum lease_access access, void *value, size_t bytes);

#endif
