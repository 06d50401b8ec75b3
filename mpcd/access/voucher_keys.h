/*
 * The keys that seal vouchers. A voucher holds shares of a state from which a key can follow, so a
 * refresh replaces its key too: else the vouchers of one stream, opened at two hosts years apart,
 * would give that state. The keys before are kept in memory for a while, for the streams in
 * progress.
 */
#ifndef MPCD_ACCESS_VOUCHER_KEYS_H
#define MPCD_ACCESS_VOUCHER_KEYS_H

#include <pthread.h>

#include "mpcd/store/store.h"

#define VOUCHER_KEYS 64
#define VOUCHER_GRACE_MS ((int64_t)60 * 60 * 1000)

struct voucher_keys {
    pthread_rwlock_t lock;
    struct {
        uint8_t key[SECRET_BYTES];
        int64_t expiry;
    } ring[VOUCHER_KEYS]; /* the present one first */
    size_t count;
};

/* Makes the store's secret the present key. */
symphony_status voucher_keys_advance(struct voucher_keys *keys, struct store *store);
void voucher_keys_expire(struct voucher_keys *keys, int64_t now);

/* The first appends to `sealed`, and the second replaces the contents of `plain`. */
void voucher_seal(struct buffer *sealed, struct voucher_keys *keys, struct span binding,
                  struct span plain);
bool voucher_open(struct buffer *plain, struct voucher_keys *keys, struct span binding,
                  struct span sealed);

#endif
