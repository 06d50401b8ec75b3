#include "proto/health.h"

static void put_cluster_health(struct buffer *buffer, const struct health *health)
{
    put_u8(buffer, health->hosts);
    put_u8(buffer, health->reachable);
    for (const struct trio_health *trio = health->trios; trio < health->trios + MAX_TRIOS; trio++) {
        put_u8(buffer, trio->state);
        put_u8(buffer, trio->alarms);
        put_u8(buffer, trio->lanes_up);
    }
    put_u8(buffer, health->cheaters);
    put_u8(buffer, health->with_old_seeds);
    put_u8(buffer, health->founded);
    put_u8(buffer, health->keeper);
    put_u64(buffer, health->term);
    put_u64(buffer, health->height);
    put_bytes(buffer, health->exports, sizeof health->exports);
    put_text(buffer, health->no_table);
    put_text(buffer, health->changes_stopped);
    put_text(buffer, health->migration);
    put_u8(buffer, health->draining);
    put_u8(buffer, health->refresh_due);
}

static void get_cluster_health(struct reader *reader, struct health *health)
{
    health->hosts = get_u8(reader);
    health->reachable = get_u8(reader);
    for (struct trio_health *trio = health->trios; trio < health->trios + MAX_TRIOS; trio++) {
        trio->state = get_u8(reader);
        trio->alarms = get_u8(reader);
        trio->lanes_up = get_u8(reader);
        reader->failed |= trio->state >= TRIO_STATES;
    }
    health->cheaters = get_u8(reader);
    health->with_old_seeds = get_u8(reader);
    health->founded = get_u8(reader) != 0;
    health->keeper = get_u8(reader);
    health->term = get_u64(reader);
    health->height = get_u64(reader);
    get_bytes(reader, health->exports, sizeof health->exports);
    get_text(reader, health->no_table, sizeof health->no_table);
    get_text(reader, health->changes_stopped, sizeof health->changes_stopped);
    get_text(reader, health->migration, sizeof health->migration);
    health->draining = get_u8(reader) != 0;
    health->refresh_due = get_u8(reader) != 0;
}

void put_health(struct buffer *buffer, const struct health *health)
{
    put_u8(buffer, health->lanes);
    put_u8(buffer, health->lanes_up);
    put_u32(buffer, health->alarms);
    put_u8(buffer, health->halted);
    put_u64(buffer, health->batches);
    put_u64(buffer, health->rounds);
    put_u64(buffer, health->bytes_sent);
    put_text(buffer, health->version);
    put_text(buffer, health->kernel);
    put_text(buffer, health->io);
    put_u8(buffer, health->comparing);
    put_u64(buffer, health->unmatched);
    put_u32(buffer, health->round_trip_us);
    put_text(buffer, health->complaint);
    put_blob(buffer, health->grants);
    put_cluster_health(buffer, health);
}

void get_health(struct reader *reader, struct health *health)
{
    *health = (struct health){0};
    health->lanes = get_u8(reader);
    health->lanes_up = get_u8(reader);
    health->alarms = get_u32(reader);
    health->halted = get_u8(reader) != 0;
    health->batches = get_u64(reader);
    health->rounds = get_u64(reader);
    health->bytes_sent = get_u64(reader);
    get_text(reader, health->version, sizeof health->version);
    get_text(reader, health->kernel, sizeof health->kernel);
    get_text(reader, health->io, sizeof health->io);
    health->comparing = get_u8(reader) != 0;
    health->unmatched = get_u64(reader);
    health->round_trip_us = get_u32(reader);
    get_text(reader, health->complaint, sizeof health->complaint);
    health->grants = get_blob(reader);
    if (reader->rest.length > 0)
        get_cluster_health(reader, health);
}

const char *trio_state_name(enum trio_state state)
{
    static const char *const names[TRIO_STATES] = {
        [TRIO_ABSENT] = "absent",   [TRIO_WORKING] = "working", [TRIO_RESTING] = "resting",
        [TRIO_STALLED] = "stalled", [TRIO_CUT_OFF] = "cut off", [TRIO_CLOSED] = "closed",
    };

    return names[state];
}

uint64_t health_alarmed(const struct health *health)
{
    uint64_t alarmed = 0;

    for (unsigned number = 0; number < MAX_TRIOS; number++)
        alarmed |= (uint64_t)(health->trios[number].alarms > 0) << number;
    return alarmed;
}
