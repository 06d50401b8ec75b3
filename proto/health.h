/* What a daemon says of itself, in reply to OPERATION_STATUS. Later releases add to its end. */
#ifndef PROTO_HEALTH_H
#define PROTO_HEALTH_H

#include "proto/object.h"

struct health {
    uint8_t lanes, lanes_up;
    uint32_t alarms;
    bool halted;
    uint64_t batches, rounds, bytes_sent;
    char version[32], kernel[32], io[32];
    bool comparing;                     /* its store with the peers' */
    uint64_t unmatched;                 /* objects on which the stores differ beyond repair */
    uint32_t round_trip_us;             /* to the next party */
    char complaint[FAILURE_TEXT_BYTES]; /* why it cannot reach that one, or "" */
    struct span grants;                 /* texts: each right that its policy gives the caller */
};

#define MAX_GRANT_BYTES (2 * NAME_BYTES + 32)
#define MAX_GRANTS_BYTES ((size_t)256 << 10)

void put_health(struct buffer *buffer, const struct health *health);
void get_health(struct reader *reader, struct health *health);

#endif
