/* One POST at a time, with libcurl. It takes no proxy, follows no redirect, and keeps connections.
 */
#ifndef MPCD_ETCD_HTTP_H
#define MPCD_ETCD_HTTP_H

#include "mpcd/etcd/fault.h"
#include "proto/wire.h"

/* Well over the longest value, in base64. */
#define MAX_REPLY_BYTES ((size_t)3 << 19)

struct http;

/* If there are `authorities`, it trusts no others. It copies them. */
symphony_status http_open(struct span authorities, struct http **http);
void http_close(struct http *http);

struct http_request {
    const char *member, *path;
    const char *token; /* or "" */
    const char *json;
    int patience_ms;
};

struct http_reply {
    long status;
    struct span body; /* valid until the next call */
    bool too_long;    /* then the body is cut short */
};

enum etcd_fault http_post(struct http *http, const struct http_request *request,
                          struct http_reply *reply);

#endif
