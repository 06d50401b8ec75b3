/* What a daemon can say about itself. */
#ifndef MPCD_DAEMON_HEALTH_H
#define MPCD_DAEMON_HEALTH_H

#include "mpcd/daemon/daemon.h"
#include "proto/health.h"

/* How the daemon is, but for the grants. For any thread. */
void daemon_health(struct daemon *daemon, struct health *health);

/* Every wait of every thread has a deadline, so one that has not come round for long is stuck. */
bool daemon_is_stuck(struct daemon *daemon);

#endif
