/* What mpcctl sends the daemon with a consent to other members. */
#ifndef MPCD_CONTROL_PROPOSED_H
#define MPCD_CONTROL_PROPOSED_H

#include "proto/members.h"

struct proposed {
    struct cluster cluster;     /* with no names */
    uint8_t root[DIGEST_BYTES]; /* of the table that the operator was shown */
};

void put_proposed(struct buffer *buffer, const struct proposed *proposed);
symphony_status proposed_read(struct span bytes, struct proposed *proposed);

#endif
