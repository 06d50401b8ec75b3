#include "mpcd/store/cache.h"

#include <pthread.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

/* A name has one place. Large values have few places, which bounds the memory. */
#define SMALL_BYTES 4096
#define SMALL_SLOTS 8192
#define LARGE_SLOTS 128

struct entry {
    struct cache_key key;
    size_t bytes;
    uint8_t value[];
};

struct cache {
    pthread_mutex_t lock;
    _Atomic uint64_t epoch;
    struct entry *slots[SMALL_SLOTS + LARGE_SLOTS];
};

static struct entry **slot_of(struct cache *cache, const struct cache_key *key, size_t bytes)
{
    uint32_t place = 0;

    memcpy(&place, key->name, sizeof place);
    return &cache->slots[bytes <= SMALL_BYTES ? place % SMALL_SLOTS
                                              : SMALL_SLOTS + place % LARGE_SLOTS];
}

static void replace(struct entry **slot, struct entry *entry)
{
    if (*slot)
        sodium_memzero((*slot)->value, (*slot)->bytes);
    free(*slot);
    *slot = entry;
}

struct cache *cache_new(void)
{
    struct cache *cache = calloc(1, sizeof *cache);

    if (cache)
        pthread_mutex_init(&cache->lock, NULL);
    return cache;
}

void cache_free(struct cache *cache)
{
    for (size_t i = 0; cache && i < COUNT_OF(cache->slots); i++)
        replace(&cache->slots[i], NULL);
    free(cache);
}

uint64_t cache_epoch(struct cache *cache)
{
    return cache->epoch;
}

bool cache_get(struct cache *cache, const struct cache_key *key, void *value, size_t bytes)
{
    pthread_mutex_lock(&cache->lock);

    const struct entry *entry = *slot_of(cache, key, bytes);
    bool found = entry && entry->bytes == bytes && memcmp(&entry->key, key, sizeof *key) == 0;
    if (found)
        memcpy(value, entry->value, bytes);

    pthread_mutex_unlock(&cache->lock);
    return found;
}

void cache_put(struct cache *cache, uint64_t epoch, const struct cache_key *key, const void *value,
               size_t bytes)
{
    struct entry *entry = malloc(sizeof *entry + bytes);
    if (!entry)
        return;
    *entry = (struct entry){*key, bytes};
    memcpy(entry->value, value, bytes);

    pthread_mutex_lock(&cache->lock);
    if (epoch == cache->epoch)
        replace(slot_of(cache, key, bytes), entry);
    else
        replace(&entry, NULL);
    pthread_mutex_unlock(&cache->lock);
}

void cache_forget(struct cache *cache, const uint8_t owner[ID_BYTES])
{
    pthread_mutex_lock(&cache->lock);
    cache->epoch++;
    for (size_t i = 0; i < COUNT_OF(cache->slots); i++)
        if (cache->slots[i] && memcmp(cache->slots[i]->key.owner, owner, ID_BYTES) == 0)
            replace(&cache->slots[i], NULL);
    pthread_mutex_unlock(&cache->lock);
}

void cache_clear(struct cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    cache->epoch++;
    for (size_t i = 0; i < COUNT_OF(cache->slots); i++)
        replace(&cache->slots[i], NULL);
    pthread_mutex_unlock(&cache->lock);
}
