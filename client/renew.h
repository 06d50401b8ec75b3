/* Exchanging a wallet's tickets for those of the newest generation, before the old seeds go. */
#ifndef CLIENT_RENEW_H
#define CLIENT_RENEW_H

#include "client/client.h"

/* For the end of a call that has succeeded. Renews a few tickets, if any are due. A failure here is
 * none of that call: the old ticket stays good for days. */
void renew_some(symphony_client *client);

#endif
