/* A bounded cache of secret values that lanes share. Only checked values go in (rule 10). */
#ifndef MPCD_STORE_CACHE_H
#define MPCD_STORE_CACHE_H

#include "proto/base.h"

/* Where a value belongs: the object that it comes from, and a name that begins uniformly at random.
 * A name is a whole digest, since clients choose what goes into it and could seek a collision. */
struct cache_key {
    uint8_t owner[ID_BYTES], name[DIGEST_BYTES];
};

struct cache;

struct cache *cache_new(void);
void cache_free(struct cache *cache);

bool cache_get(struct cache *cache, const struct cache_key *key, void *value, size_t bytes);

/* `epoch` is from before the value's object was read. If anything has been forgotten since, the
 * value is not kept, so that nothing outlives a deletion that it raced with. */
uint64_t cache_epoch(struct cache *cache);
void cache_put(struct cache *cache, uint64_t epoch, const struct cache_key *key, const void *value,
               size_t bytes);

/* Wipes all that comes from one object. */
void cache_forget(struct cache *cache, const uint8_t owner[ID_BYTES]);

/* Wipes everything. */
void cache_clear(struct cache *cache);

#endif
