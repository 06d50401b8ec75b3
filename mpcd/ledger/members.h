/*
 * The hosts of a cluster, and the keys that they sign with. A *host* has a number from 0 to 6, and
 * a set of hosts is a bit mask. Nothing here has state: any thread may call it.
 */
#ifndef MPCD_LEDGER_MEMBERS_H
#define MPCD_LEDGER_MEMBERS_H

#include "proto/hosts.h"
#include "proto/identity.h"
#include "proto/wire.h"

#define LEDGER_HOSTS MAX_HOSTS
#define LEDGER_SIGNATURE_BYTES 64

/* All hosts but one, and at least three. Any two quorums have an honest host in common. */
unsigned hosts_quorum(unsigned hosts);

/* A set of hosts is one byte. */
unsigned get_hosts(struct reader *reader);

/* The places of hosts that are not in `hosts` are zero. */
struct ledger_members {
    unsigned hosts;
    uint8_t identities[LEDGER_HOSTS][PUBLIC_KEY_BYTES];   /* X25519, as in the configuration */
    uint8_t signing_keys[LEDGER_HOSTS][PUBLIC_KEY_BYTES]; /* Ed25519 */
};

/* The hosts that only one of the two has, or that have another identity. */
unsigned members_differ(const struct ledger_members *a, const struct ledger_members *b);

void put_members(struct buffer *buffer, const struct ledger_members *members);
void get_members(struct reader *reader, struct ledger_members *members);

/* A host's Ed25519 key, which is derived from its identity. The owner wipes it. */
struct ledger_signer {
    uint8_t secret[2 * SECRET_BYTES];
    uint8_t public_key[PUBLIC_KEY_BYTES];
};
void ledger_signer_derive(struct ledger_signer *signer, const struct identity *identity);

/* Only labelled digests are ever signed, so that no signature can stand in for another. */
void signer_sign(const struct ledger_signer *signer, const uint8_t digest[DIGEST_BYTES],
                 uint8_t signature[LEDGER_SIGNATURE_BYTES]);
bool member_signed(const struct ledger_members *members, unsigned host,
                   const uint8_t digest[DIGEST_BYTES],
                   const uint8_t signature[LEDGER_SIGNATURE_BYTES]);

#endif
