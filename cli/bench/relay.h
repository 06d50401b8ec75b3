/* A slow network: passes TCP connections between ports on 127.0.0.1, and holds every byte back. */
#ifndef CLI_BENCH_RELAY_H
#define CLI_BENCH_RELAY_H

#include "proto/trio.h"

struct relay {
    int64_t delay_us; /* each way */
    uint16_t ports[PARTIES], targets[PARTIES];
    int listeners[PARTIES];
};

/* Takes the ports. One that is 0 becomes a free one. */
symphony_status relay_listen(struct relay *relay);

/* Serves until the process is killed. */
_Noreturn void relay_run(const struct relay *relay);

#endif
