/*
 * Whether the cluster can do without a host. That host asks each peer anew, on a connection of
 * ROLE_DRAIN. A peer that lies can only make an operator wait, or use --force.
 */
#ifndef MPCD_DAEMON_SPARE_H
#define MPCD_DAEMON_SPARE_H

#include "mpcd/daemon/daemon.h"

/* Waits for the peers for a few seconds at most. A failure names the one that is in the way. A
 * success leaves `asking` set in the daemon's drain, for the caller to clear once it drains. */
symphony_status spare_ask_peers(struct daemon *daemon);

/* This host's answer to that peer. It does not wait. */
symphony_status spare_answer(struct daemon *daemon, unsigned peer);

#endif
