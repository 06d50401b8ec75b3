/* mpcd.conf. docs/configuration.md describes it. */
#ifndef MPCD_SERVICE_CONFIG_H
#define MPCD_SERVICE_CONFIG_H

#include "proto/cluster.h"

#define MAX_BULK_LANES 16

struct config {
    unsigned party;
    unsigned bulk_lanes;
    struct address listen;
    struct cluster cluster;
    struct identity identity;
    char store[PATH_MAX], store_key[PATH_MAX], policy[PATH_MAX];
    char pid_file[PATH_MAX]; /* "" if there is none */
};

/* Also reads the identity, and checks that it is this party's. */
symphony_status config_read(const char *path, struct config *config);

#endif
