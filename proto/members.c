#include "proto/members.h"

#include <string.h>

unsigned hosts_quorum(unsigned hosts)
{
    return hosts_count(hosts) > PARTIES ? hosts_count(hosts) - 1 : PARTIES;
}

unsigned get_hosts(struct reader *reader)
{
    unsigned hosts = get_u8(reader);

    reader->failed |= hosts >= host_bit(MAX_HOSTS);
    return reader->failed ? 0 : hosts;
}

struct members members_of(const struct cluster *cluster)
{
    struct members members = {.hosts = cluster->hosts};

    FOR_EACH_HOST (host, cluster->hosts)
        memcpy(members.identities[host], cluster->members[host].public_key, PUBLIC_KEY_BYTES);
    return members;
}

struct members members_among(const struct members *members, unsigned hosts)
{
    struct members among = {.hosts = members->hosts & hosts};

    FOR_EACH_HOST (host, among.hosts)
        memcpy(among.identities[host], members->identities[host], PUBLIC_KEY_BYTES);
    return among;
}

unsigned members_shared(const struct members *a, const struct members *b)
{
    unsigned shared = 0;

    FOR_EACH_HOST (host, a->hosts & b->hosts)
        if (memcmp(a->identities[host], b->identities[host], PUBLIC_KEY_BYTES) == 0)
            shared |= host_bit(host);
    return shared;
}

unsigned members_differ(const struct members *a, const struct members *b)
{
    return (a->hosts | b->hosts) & ~members_shared(a, b);
}

unsigned members_find(const struct members *members, const uint8_t identity[PUBLIC_KEY_BYTES])
{
    FOR_EACH_HOST (host, members->hosts)
        if (memcmp(members->identities[host], identity, PUBLIC_KEY_BYTES) == 0)
            return host;
    return MAX_HOSTS;
}

void put_members(struct buffer *buffer, const struct members *members)
{
    put_u8(buffer, (uint8_t)members->hosts);
    FOR_EACH_HOST (host, members->hosts)
        put_bytes(buffer, members->identities[host], PUBLIC_KEY_BYTES);
}

void get_members(struct reader *reader, struct members *members)
{
    *members = (struct members){.hosts = get_hosts(reader)};
    reader->failed |= hosts_count(members->hosts) < PARTIES;
    FOR_EACH_HOST (host, members->hosts) {
        get_bytes(reader, members->identities[host], PUBLIC_KEY_BYTES);
        reader->failed |= members_find(members, members->identities[host]) != host;
    }
}

bool member_signed(const struct members *members, unsigned host, const uint8_t digest[DIGEST_BYTES],
                   const uint8_t signature[SIGNATURE_BYTES])
{
    return hosts_have(members->hosts, host) &&
           identity_signed(members->identities[host], digest, signature);
}
