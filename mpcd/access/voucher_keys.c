#include "mpcd/access/voucher_keys.h"

#include <sodium.h>
#include <string.h>

#include "mpcd/store/sealing.h"

symphony_status voucher_keys_advance(struct voucher_keys *keys, struct store *store)
{
    uint8_t secret[SECRET_BYTES];

    TRY(store_get_secret(store, secret));
    pthread_rwlock_wrlock(&keys->lock);
    keys->ring[0].expiry = clock_ms() + VOUCHER_GRACE_MS;
    memmove(keys->ring + 1, keys->ring, sizeof keys->ring - sizeof *keys->ring);
    memcpy(keys->ring[0].key, secret, SECRET_BYTES);
    keys->count = min_size(keys->count + 1, VOUCHER_KEYS);
    pthread_rwlock_unlock(&keys->lock);
    sodium_memzero(secret, sizeof secret);
    return SYMPHONY_OK;
}

void voucher_keys_expire(struct voucher_keys *keys, int64_t now)
{
    pthread_rwlock_wrlock(&keys->lock);
    while (keys->count > 1 && keys->ring[keys->count - 1].expiry <= now)
        sodium_memzero(keys->ring[--keys->count].key, SECRET_BYTES);
    pthread_rwlock_unlock(&keys->lock);
}

void voucher_seal(struct buffer *sealed, struct voucher_keys *keys, struct span binding,
                  struct span plain)
{
    pthread_rwlock_rdlock(&keys->lock);
    seal(sealed, keys->ring[0].key, binding, plain);
    pthread_rwlock_unlock(&keys->lock);
}

bool voucher_open(struct buffer *plain, struct voucher_keys *keys, struct span binding,
                  struct span sealed)
{
    bool opened = false;

    pthread_rwlock_rdlock(&keys->lock);
    for (size_t i = 0; i < keys->count && !opened; i++) {
        buffer_clear(plain);
        opened = unseal(plain, keys->ring[i].key, binding, sealed);
    }
    pthread_rwlock_unlock(&keys->lock);
    return opened;
}
