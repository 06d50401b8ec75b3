#include "proto/health.h"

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
}

void get_health(struct reader *reader, struct health *health)
{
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
}
