/* The thread that accepts connections, moves their bytes, and sends the lanes' replies. */
#ifndef MPCD_DAEMON_SERVER_H
#define MPCD_DAEMON_SERVER_H

#include "mpcd/daemon/daemon.h"

symphony_status server_start(struct daemon *daemon, int listener);

#endif
