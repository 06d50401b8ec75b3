#include "mpcd/ledger/members.h"

#include <string.h>

#include "proto/digest.h"

unsigned hosts_quorum(unsigned hosts)
{
    return hosts_count(hosts) > PARTIES ? hosts_count(hosts) - 1 : PARTIES;
}

unsigned get_hosts(struct reader *reader)
{
    unsigned hosts = get_u8(reader);

    reader->failed |= hosts >= host_bit(LEDGER_HOSTS);
    return reader->failed ? 0 : hosts;
}

unsigned members_differ(const struct ledger_members *a, const struct ledger_members *b)
{
    unsigned differ = a->hosts ^ b->hosts;

    FOR_EACH_HOST (host, a->hosts & b->hosts)
        if (memcmp(a->identities[host], b->identities[host], PUBLIC_KEY_BYTES) != 0)
            differ |= host_bit(host);
    return differ;
}

void put_members(struct buffer *buffer, const struct ledger_members *members)
{
    put_u8(buffer, (uint8_t)members->hosts);
    FOR_EACH_HOST (host, members->hosts) {
        put_bytes(buffer, members->identities[host], PUBLIC_KEY_BYTES);
        put_bytes(buffer, members->signing_keys[host], PUBLIC_KEY_BYTES);
    }
}

void get_members(struct reader *reader, struct ledger_members *members)
{
    *members = (struct ledger_members){.hosts = get_hosts(reader)};
    reader->failed |= hosts_count(members->hosts) < PARTIES;
    FOR_EACH_HOST (host, members->hosts) {
        get_bytes(reader, members->identities[host], PUBLIC_KEY_BYTES);
        get_bytes(reader, members->signing_keys[host], PUBLIC_KEY_BYTES);
    }
}

void ledger_signer_derive(struct ledger_signer *signer, const struct identity *identity)
{
    uint8_t seed[crypto_sign_SEEDBYTES];

    digest_of(seed, "symphony ledger signing key", (struct span){identity->secret, SECRET_BYTES});
    crypto_sign_seed_keypair(signer->public_key, signer->secret, seed);
    sodium_memzero(seed, sizeof seed);
}

void signer_sign(const struct ledger_signer *signer, const uint8_t digest[DIGEST_BYTES],
                 uint8_t signature[LEDGER_SIGNATURE_BYTES])
{
    crypto_sign_detached(signature, NULL, digest, DIGEST_BYTES, signer->secret);
}

bool member_signed(const struct ledger_members *members, unsigned host,
                   const uint8_t digest[DIGEST_BYTES],
                   const uint8_t signature[LEDGER_SIGNATURE_BYTES])
{
    return hosts_have(members->hosts, host) &&
           crypto_sign_verify_detached(signature, digest, DIGEST_BYTES,
                                       members->signing_keys[host]) == 0;
}
