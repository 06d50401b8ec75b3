/* symphony_refresh(): steps of many objects each, in the order of their ids. */
#include "client/single.h"

/* Moves `after` on, to zeros at the end, and adds to `done`. */
static symphony_status step(symphony_client *client, uint8_t after[ID_BYTES], uint64_t *done,
                            struct result *result)
{
    struct question question = {.changes = true};

    put_u8(&question.header, OPERATION_REFRESH);
    put_bytes(&question.header, after, ID_BYTES);
    put_u8(&question.header, false);
    TRY(call_single(client, &question, result));

    struct reader reader = result_public(result);
    get_bytes(&reader, after, ID_BYTES);
    *done += get_u32(&reader);
    return reader_done(&reader) ? SYMPHONY_OK : malformed_result();
}

symphony_status symphony_refresh(symphony_client *client, symphony_progress *progress,
                                 void *context)
{
    uint8_t after[ID_BYTES] = {0};
    struct result result = {0};
    symphony_status status = SYMPHONY_OK;
    uint64_t done = 0;

    NEEDS(client);
    do {
        uint64_t before = done;

        status = step(client, after, &done, &result);
        if (status == SYMPHONY_OK && progress && done > before)
            progress(context, done);
    } while (status == SYMPHONY_OK && !sodium_is_zero(after, ID_BYTES));
    result_free(&result);
    return status;
}
