/* From a host's name to its addresses. */
#ifndef PROTO_RESOLVE_H
#define PROTO_RESOLVE_H

#include <netinet/in.h>
#include <sys/socket.h>

#include "proto/cluster.h"

#define MAX_ENDPOINTS 16

struct endpoint {
    union {
        struct sockaddr any;
        struct sockaddr_in6 largest;
    };
    socklen_t length;
};

struct endpoints {
    struct endpoint each[MAX_ENDPOINTS];
    size_t count;
};

/*
 * Gives at least one endpoint, in the order in which to try them. A name that does not exist is
 * SYMPHONY_E_CONFIG, and a resolver that fails or is silent SYMPHONY_E_UNAVAILABLE. The process
 * remembers each outcome for a few seconds, so a caller may try again as often as it likes.
 *
 * The deadline is kept by shortening glibc's timeouts for DNS over UDP. Those are whole seconds,
 * one at least for each name server and each name that is asked for. It does not bind DNS over TCP,
 * nscd or another module of nsswitch.conf: only a thread could give up on those.
 */
symphony_status resolve(const struct address *address, int64_t deadline, struct endpoints *found);

#endif
