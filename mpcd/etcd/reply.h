/* The replies of etcd's JSON gateway, which may be anything. */
#ifndef MPCD_ETCD_REPLY_H
#define MPCD_ETCD_REPLY_H

#include "mpcd/etcd/http.h"

#define MAX_TOKEN_BYTES 4096

/* What a reply says, to whichever request. It begins as zero, and its owner frees the value. */
struct etcd_reply {
    uint8_t place[DIGEST_BYTES]; /* a digest of the id that etcd has for its cluster */
    uint64_t revision;
    char token[MAX_TOKEN_BYTES]; /* visible ASCII, so that it is fit for a header */
    bool succeeded;              /* a transaction's comparison held */
    bool found;
    struct buffer value;
};

/* A fault, unless it is etcd's reply to a request that was carried out. */
enum etcd_fault etcd_reply_read(const struct http_reply *http, struct etcd_reply *reply);

#endif
