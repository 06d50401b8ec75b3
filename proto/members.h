/* The hosts of a cluster, by their identities. Nothing here has state: any thread may call it. */
#ifndef PROTO_MEMBERS_H
#define PROTO_MEMBERS_H

#include "proto/cluster.h"
#include "proto/signer.h"
#include "proto/wire.h"

/* All hosts but one, and at least three. Any two quorums have an honest host in common. */
unsigned hosts_quorum(unsigned hosts);

/* A set of hosts is one byte. */
unsigned get_hosts(struct reader *reader);

/* The places of hosts that are not in `hosts` are zero. */
struct members {
    unsigned hosts;
    uint8_t identities[MAX_HOSTS][PUBLIC_KEY_BYTES];
};

struct members members_of(const struct cluster *cluster);

/* Those of the members that are in `hosts`. */
struct members members_among(const struct members *members, unsigned hosts);

/* The hosts that only one of the two has, or that have another identity. */
unsigned members_differ(const struct members *a, const struct members *b);

/* The hosts that both have, with one identity. */
unsigned members_shared(const struct members *a, const struct members *b);

/* The host that has this identity, or MAX_HOSTS. */
unsigned members_find(const struct members *members, const uint8_t identity[PUBLIC_KEY_BYTES]);

void put_members(struct buffer *buffer, const struct members *members);
void get_members(struct reader *reader, struct members *members);

bool member_signed(const struct members *members, unsigned host, const uint8_t digest[DIGEST_BYTES],
                   const uint8_t signature[SIGNATURE_BYTES]);

#endif
