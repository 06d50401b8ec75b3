/* What a daemon can say about itself. */
#include <stdio.h>

#include "mpcd/daemon/daemon.h"

#define STUCK_MS 60000

void daemon_health(struct daemon *daemon, struct health *health)
{
    struct links *links = &daemon->lanes[LANE_SHORT].links;

    *health = (struct health){
        .lanes = (uint8_t)daemon->lane_count,
        .alarms = alarms_count(&daemon->host.alarms),
        .batches = daemon->batches,
        .rounds = daemon->rounds,
        .bytes_sent = daemon->bytes_sent,
        .version = SYMPHONY_VERSION,
        .comparing = daemon->upkeep.comparing,
        .unmatched = daemon->upkeep.unmatched,
        .round_trip_us = links->round_trip_us,
    };
    health->halted = health->alarms >= ALARMS_TO_HALT;
    for (unsigned lane = 0; lane < daemon->lane_count; lane++)
        if (daemon->lanes[lane].links.lacking == SIDES)
            health->lanes_up++;
    snprintf(health->kernel, sizeof health->kernel, "%s", daemon->kernel->name);
    snprintf(health->io, sizeof health->io, "%s", daemon->io_name);
    links_complaint(links, health->complaint);
}

bool daemon_is_stuck(struct daemon *daemon)
{
    int64_t long_ago = clock_ms() - STUCK_MS;
    bool stuck = daemon->server_alive < long_ago;

    for (unsigned lane = 0; lane < daemon->lane_count; lane++)
        stuck |= daemon->lanes[lane].links.alive < long_ago;
    return stuck;
}
