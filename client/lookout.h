/* For a front end that must find out whether the cluster is there, without holding its caller up.
 */
#ifndef CLIENT_LOOKOUT_H
#define CLIENT_LOOKOUT_H

#include "client/symphony.h"

/* Another client like this one, which gives up after a quarter of its timeout, but a second at
 * least. Local. Close it with symphony_close(). */
symphony_status lookout_open(const symphony_client *client, symphony_client **lookout);

#endif
