/* symphony_refresh(): one request for each object, in the order of their ids. */
#include <inttypes.h>
#include <sodium.h>
#include <string.h>

#include "client/call.h"

static symphony_status ask(symphony_client *client, const uint8_t after[ID_BYTES], bool only_looks,
                           struct result *result)
{
    struct buffer header = {0};

    put_u8(&header, OPERATION_REFRESH);
    put_bytes(&header, after, ID_BYTES);
    put_u8(&header, only_looks);
    return call_single(client, &header, (struct span){0}, result);
}

/* The least id that any party names, so that no party can have more than one object left out. */
static symphony_status step_over(const struct result *result, uint8_t id[ID_BYTES])
{
    const uint8_t *least = NULL;

    for (const struct buffer *next = result->public_parts; next < result->public_parts + PARTIES;
         next++)
        if (next->length == ID_BYTES && memcmp(next->bytes, id, ID_BYTES) > 0 &&
            (!least || memcmp(next->bytes, least, ID_BYTES) < 0))
            least = next->bytes;
    if (!least)
        return malformed_result();
    memcpy(id, least, ID_BYTES);
    return SYMPHONY_OK;
}

/* An object on which the stores differ must not keep all later ones from being refreshed. */
static symphony_status refresh_next(symphony_client *client, uint8_t id[ID_BYTES],
                                    uint64_t *left_out, struct result *result)
{
    symphony_status status = ask(client, id, false, result);
    struct reader reader;

    if (status == SYMPHONY_E_MISMATCH) {
        ++*left_out;
        TRY(ask(client, id, true, result));
        return step_over(result, id);
    }
    TRY(status);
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
    uint64_t left_out = 0;

    NEEDS(client);
    for (uint64_t seen = 1;
         (status = refresh_next(client, id, &left_out, &result)) == SYMPHONY_OK &&
         !sodium_is_zero(id, ID_BYTES);
         seen++)
        if (progress)
            progress(context, seen - left_out);
    result_free(&result);
    if (status == SYMPHONY_OK && left_out > 0)
        return fail(SYMPHONY_E_MISMATCH,
                    "the stores differ on %" PRIu64
                    " objects, which alone keep their old shares; see `symphony doctor`",
                    left_out);
    return status;
}
