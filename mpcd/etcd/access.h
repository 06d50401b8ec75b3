/* What one host needs to reach etcd. It stays with that host: no peer is told any of it. */
#ifndef MPCD_ETCD_ACCESS_H
#define MPCD_ETCD_ACCESS_H

#include "proto/wire.h"

#define MAX_ETCD_MEMBERS 7
#define MAX_URL_BYTES 160
#define MAX_ACCOUNT_BYTES 256
#define MAX_AUTHORITIES_BYTES ((size_t)512 << 10)

/* The owner wipes it. */
struct etcd_access {
    char urls[MAX_ETCD_MEMBERS * MAX_URL_BYTES];               /* as the operator gave them */
    char user[MAX_ACCOUNT_BYTES], password[MAX_ACCOUNT_BYTES]; /* "" if it needs no account */
    struct span authorities; /* certificates in PEM, or none: then the system's count */
};

void put_etcd_access(struct buffer *buffer, const struct etcd_access *access);

/* The authorities point into the reader's bytes. */
void get_etcd_access(struct reader *reader, struct etcd_access *access);

#endif
