#include "mpcd/control/proposed.h"

#include "proto/codec.h"

void put_proposed(struct buffer *buffer, const struct proposed *proposed)
{
    const struct cluster *cluster = &proposed->cluster;

    put_format(buffer);
    put_u8(buffer, (uint8_t)cluster->hosts);
    FOR_EACH_HOST (host, cluster->hosts) {
        put_bytes(buffer, cluster->members[host].public_key, PUBLIC_KEY_BYTES);
        put_text(buffer, cluster->members[host].address.text);
    }
    put_bytes(buffer, proposed->root, DIGEST_BYTES);
}

symphony_status proposed_read(struct span bytes, struct proposed *proposed)
{
    struct reader reader = reader_of(bytes);

    get_format(&reader);
    *proposed = (struct proposed){.cluster.hosts = get_hosts(&reader)};
    FOR_EACH_HOST (host, proposed->cluster.hosts) {
        struct member *member = &proposed->cluster.members[host];
        char address[MAX_ADDRESS_BYTES];

        get_bytes(&reader, member->public_key, PUBLIC_KEY_BYTES);
        get_text(&reader, address, sizeof address);
        reader.failed |= address_parse(address, &member->address) != SYMPHONY_OK;
    }
    get_bytes(&reader, proposed->root, DIGEST_BYTES);
    if (!reader_done(&reader))
        return fail(SYMPHONY_E_USAGE, "the running mpcd cannot read this request: restart it");
    return SYMPHONY_OK;
}
