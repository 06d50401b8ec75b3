/*
 * How a host learns that it has been removed or replaced. Its peers just drop their links to it, so
 * when it is left without a trio, it asks them whether they still know it.
 */
#ifndef MPCD_DAEMON_DISMISSAL_H
#define MPCD_DAEMON_DISMISSAL_H

#include "mpcd/daemon/daemon.h"

/* Starts the thread that asks. */
symphony_status dismissal_start(struct daemon *daemon);

/* Fails, with the remedy, if two peers say that this host is no member any more. For
 * any thread. */
symphony_status check_membership(const struct daemon *daemon);

#endif
