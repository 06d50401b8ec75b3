#include "proto/signatures.h"

#include "proto/codec.h"

symphony_status signatures_begin(struct signatures *signatures, const char *label,
                                 struct buffer *statement)
{
    signatures->hosts = 0;
    return digest_encoding(signatures->digest, label, statement);
}

void put_signatures(struct buffer *buffer, const struct signatures *signatures)
{
    put_u8(buffer, (uint8_t)signatures->hosts);
    FOR_EACH_HOST (host, signatures->hosts)
        put_bytes(buffer, signatures->of[host], SIGNATURE_BYTES);
}

void get_signatures(struct reader *reader, const char *label, struct span statement,
                    struct signatures *signatures)
{
    digest_of(signatures->digest, label, statement);
    signatures->hosts = get_hosts(reader);
    FOR_EACH_HOST (host, signatures->hosts)
        get_bytes(reader, signatures->of[host], SIGNATURE_BYTES);
}

void signatures_add(struct signatures *signatures, unsigned host, const struct signer *signer)
{
    signer_sign(signer, signatures->digest, signatures->of[host]);
    signatures->hosts |= host_bit(host);
}

unsigned signatures_check(struct signatures *signatures, const struct members *members)
{
    FOR_EACH_HOST (host, signatures->hosts)
        if (!member_signed(members, host, signatures->digest, signatures->of[host]))
            signatures->hosts &= ~host_bit(host);
    return signatures->hosts;
}

void signatures_gather(struct signatures *into, struct signatures *from,
                       const struct members *members, unsigned enough)
{
    if (!digest_equal(into->digest, from->digest))
        return;
    FOR_EACH_HOST (host, from->hosts & ~into->hosts) {
        if (hosts_count(into->hosts) >= enough)
            return;
        if (member_signed(members, host, into->digest, from->of[host])) {
            memcpy(into->of[host], from->of[host], SIGNATURE_BYTES);
            into->hosts |= host_bit(host);
        } else {
            from->hosts &= ~host_bit(host);
        }
    }
}

bool signatures_agree(const struct signatures *a, const struct signatures *b)
{
    return a->hosts && b->hosts && digest_equal(a->digest, b->digest);
}
