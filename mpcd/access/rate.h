/* A limit of so much in a period, as a bucket that holds one period's worth and fills evenly. */
#ifndef MPCD_ACCESS_RATE_H
#define MPCD_ACCESS_RATE_H

#include "proto/base.h"

/* All zeros is no limit. */
struct rate {
    uint64_t amount;
    uint32_t period_ms;
    uint32_t spare; /* the bucket holds this much more */
    double used;    /* as of `since` */
    int64_t since;
};

/* "100/second", or with `of_bytes` also "10 MB/hour". */
symphony_status rate_parse(const char *text, bool of_bytes, struct rate *rate);

/* Whether `amount` more is within the limit now. If the caller goes on, it adds that to `used`. */
bool rate_has_room(struct rate *rate, uint64_t amount, int64_t now);
const char *rate_period(const struct rate *rate);

#endif
