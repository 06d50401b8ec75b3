/* Threads that run until the process ends. */
#ifndef MPCD_BASE_THREAD_H
#define MPCD_BASE_THREAD_H

#include "proto/base.h"

symphony_status start_thread(void *(*body)(void *), void *argument, const char *name);

#endif
