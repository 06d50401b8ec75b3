/* The members of an etcd, from the list of URLs that an operator has typed. */
#ifndef MPCD_ETCD_URLS_H
#define MPCD_ETCD_URLS_H

#include "mpcd/etcd/access.h"

struct etcd_urls {
    size_t count;
    char each[MAX_ETCD_MEMBERS][MAX_URL_BYTES]; /* scheme://host:port */
};

/* SYMPHONY_E_USAGE for anything but a scheme, a host and a port, and if a password would cross the
 * network without TLS, or the authorities would go unused. */
symphony_status etcd_urls_parse(const struct etcd_access *access, struct etcd_urls *urls);

#endif
