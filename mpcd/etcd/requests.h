/* The requests to etcd's JSON gateway. Each is new JSON, or NULL for want of memory. */
#ifndef MPCD_ETCD_REQUESTS_H
#define MPCD_ETCD_REQUESTS_H

#include <jansson.h>

#include "mpcd/etcd/access.h"
#include "mpcd/ledger/errand.h"

#define PATH_LOGIN "/v3/auth/authenticate"
json_t *etcd_login(const struct etcd_access *access);

/* It is linearizable, as is etcd's default. */
#define PATH_READ "/v3/kv/range"
json_t *etcd_read(const struct ledger_position *at);

/* If there is no value, puts this one and deletes the old ones. Otherwise reads the value. To send
 * it again does no harm, whether or not the first was carried out. */
#define PATH_TRANSACTION "/v3/kv/txn"
json_t *etcd_offer(const struct ledger_position *at, struct span value);

/* An offer that never wins, and so only reads. etcd refuses it for whatever it would refuse the
 * offer for: rights, size, space or quorum. */
json_t *etcd_trial(const struct ledger_position *at, struct span value);

#define PATH_COMPACTION "/v3/kv/compaction"
json_t *etcd_compaction(uint64_t revision);

#endif
