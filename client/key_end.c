/* Deleting a key, bringing it back, and destroying it. */
#include "client/key.h"

static symphony_status begin_header(struct buffer *header, enum operation operation,
                                    const symphony_client *client, const symphony_key *key)
{
    if (!client || !key)
        return fail(SYMPHONY_E_USAGE, "this needs a client and a key");
    TRY(key_is_in_cluster(key));
    put_u8(header, (uint8_t)operation);
    put_bytes(header, key->object.id, ID_BYTES);
    return SYMPHONY_OK;
}

symphony_status symphony_key_delete(symphony_client *client, const symphony_key *key)
{
    struct buffer header = {0};

    TRY(begin_header(&header, OPERATION_DELETE, client, key));
    return call_for_bytes(client, &header, &(uint8_t){0}, 0);
}

symphony_status symphony_key_undelete(symphony_client *client, const symphony_key *key)
{
    struct buffer header = {0};

    TRY(begin_header(&header, OPERATION_UNDELETE, client, key));
    return call_for_key(client, &header, (struct span){0}, NULL);
}

symphony_status symphony_key_purge(symphony_client *client, const symphony_key *key)
{
    struct buffer header = {0};

    TRY(begin_header(&header, OPERATION_PURGE, client, key));
    return call_for_bytes(client, &header, &(uint8_t){0}, 0);
}
