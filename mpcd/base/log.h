/* The daemon's log, on standard error. Nothing that depends on a share is ever passed to it. */
#ifndef MPCD_BASE_LOG_H
#define MPCD_BASE_LOG_H

#include "proto/base.h"

/* Always one line of printable text, whatever it quotes. */
void log_line(const char *format, ...) PRINTF_LIKE(1);

/* For what strangers can cause: at most a few lines a second. For the server thread alone. */
bool log_has_room(void);

#endif
