/* The yardstick for latency: what one round costs on this machine with no cryptography at all. */
#ifndef CLI_BENCH_BARE_ROUND_H
#define CLI_BENCH_BARE_ROUND_H

#include "proto/base.h"

double seconds_now(void);

/* Sorts `values`, and returns the one that `fraction` of them lie below. */
double quantile(double *values, size_t count, double fraction);

/* The time for three processes in a ring on loopback each to send 32 bytes over TCP to one
 * neighbour and receive them from the other, with blocking calls. */
symphony_status measure_bare_round(double *seconds);

#endif
