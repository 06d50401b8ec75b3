/* symphony_refresh(): one request for each object, in the order of their ids. */
#include <sodium.h>

#include "client/call.h"

static symphony_status refresh_next(symphony_client *client, uint8_t id[ID_BYTES],
                                    struct result *result)
{
    struct buffer header = {0};
    struct reader reader;

    put_u8(&header, OPERATION_REFRESH);
    put_bytes(&header, id, ID_BYTES);
    TRY(call_once(client, &header, (struct span){0}, result));
    TRY(result_public(result, &reader));
    get_bytes(&reader, id, ID_BYTES);
    return reader_done(&reader) ? SYMPHONY_OK : malformed_result();
}

symphony_status symphony_refresh(symphony_client *client, symphony_progress *progress,
                                 void *context)
{
    uint8_t id[ID_BYTES] = {0};
    struct result result = {0};
    symphony_status status = SYMPHONY_OK;

    NEEDS(client);
    for (uint64_t done = 1; (status = refresh_next(client, id, &result)) == SYMPHONY_OK &&
                            !sodium_is_zero(id, ID_BYTES);
         done++)
        if (progress)
            progress(context, done);
    result_free(&result);
    return status;
}
