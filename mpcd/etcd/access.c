#include "mpcd/etcd/access.h"

#define ACCESS_FORMAT 1

void put_etcd_access(struct buffer *buffer, const struct etcd_access *access)
{
    put_u8(buffer, ACCESS_FORMAT);
    put_text(buffer, access->urls);
    put_text(buffer, access->user);
    put_text(buffer, access->password);
    put_blob(buffer, access->authorities);
}

void get_etcd_access(struct reader *reader, struct etcd_access *access)
{
    uint8_t format = get_u8(reader);

    get_text(reader, access->urls, sizeof access->urls);
    get_text(reader, access->user, sizeof access->user);
    get_text(reader, access->password, sizeof access->password);
    access->authorities = get_blob(reader);
    reader->failed |= format != ACCESS_FORMAT || access->authorities.length > MAX_AUTHORITIES_BYTES;
}
