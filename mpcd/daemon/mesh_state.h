/* What other threads may know of a link of the mesh. */
#ifndef MPCD_DAEMON_MESH_STATE_H
#define MPCD_DAEMON_MESH_STATE_H

#include "proto/channel.h"

struct mesh_link_state {
    bool up;

    /* Why it is down, or "". Only the lower host dials, so it knows more. */
    char complaint[FAILURE_TEXT_BYTES];
    enum link_cause cause;
};

#endif
