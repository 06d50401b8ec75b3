/*
 * The two local sockets, as the daemon and mpcctl both see them. Their files are for the daemon's
 * user alone. A request is one word, and perhaps a space and an operand. A reply is a status, as on
 * a channel, and then a report.
 */
#ifndef MPCD_CONTROL_SOCKET_H
#define MPCD_CONTROL_SOCKET_H

#include <nng/nng.h>

#include "mpcd/base/config.h"

/* Before a request, this asks for the report as JSON. */
#define AS_JSON "json "

/* The reply to "drained" while the daemon still waits. It means to ask again. */
#define E_NOT_YET SYMPHONY_E_MISMATCH

enum control_socket { SOCKET_REQUESTS, SOCKET_AUDIT };

symphony_status socket_listen(const struct config *config, enum control_socket which,
                              nng_socket *socket);
void sockets_remove(const struct config *config);
symphony_status socket_dial(const struct config *config, enum control_socket which,
                            nng_socket *socket);

#endif
