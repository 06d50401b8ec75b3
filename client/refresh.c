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

/* An id that only one party names may be made up, so only this many are followed. */
#define MAX_UNCONFIRMED 1000

struct walk {
    uint8_t id[ID_BYTES]; /* of the last object */
    uint64_t left_out, unconfirmed;
};

/* The least id that any party names, so that no party can have more than one object left out. */
static symphony_status step_over(const symphony_client *client, const struct result *result,
                                 struct walk *walk)
{
    const struct buffer *named = result->public_parts;
    unsigned least = PARTIES;

    for (unsigned party = 0; party < PARTIES; party++)
        if (named[party].length == ID_BYTES && memcmp(named[party].bytes, walk->id, ID_BYTES) > 0 &&
            (least == PARTIES || memcmp(named[party].bytes, named[least].bytes, ID_BYTES) < 0))
            least = party;
    if (least == PARTIES)
        return malformed_result();

    struct span id = buffer_span(&named[least]);
    memcpy(walk->id, id.bytes, ID_BYTES);
    walk->left_out++;
    walk->unconfirmed += !span_equal(id, buffer_span(&named[neighbour(least, PREVIOUS)])) &&
                         !span_equal(id, buffer_span(&named[neighbour(least, NEXT)]));
    if (walk->unconfirmed > MAX_UNCONFIRMED)
        return fail(SYMPHONY_E_MISMATCH,
                    "the refresh is not finished: more than %d objects are at one party alone, the "
                    "last at %s, which misbehaves or has another store; tell the operators",
                    MAX_UNCONFIRMED, client->cluster.members[least].name);
    return SYMPHONY_OK;
}

/* An object on which the stores differ must not keep all later ones from being refreshed. */
static symphony_status refresh_next(symphony_client *client, struct walk *walk,
                                    struct result *result)
{
    symphony_status status = ask(client, walk->id, false, result);
    struct reader reader;

    if (status == SYMPHONY_E_MISMATCH) {
        TRY(ask(client, walk->id, true, result));
        return step_over(client, result, walk);
    }
    TRY(status);
    TRY(result_public(result, &reader));
    get_bytes(&reader, walk->id, ID_BYTES);
    return reader_done(&reader) ? SYMPHONY_OK : malformed_result();
}

symphony_status symphony_refresh(symphony_client *client, symphony_progress *progress,
                                 void *context)
{
    struct walk walk = {0};
    struct result result = {0};
    symphony_status status = SYMPHONY_OK;

    NEEDS(client);
    for (uint64_t seen = 1; (status = refresh_next(client, &walk, &result)) == SYMPHONY_OK &&
                            !sodium_is_zero(walk.id, ID_BYTES);
         seen++)
        if (progress)
            progress(context, seen - walk.left_out);
    result_free(&result);
    if (status == SYMPHONY_OK && walk.left_out > 0)
        return fail(SYMPHONY_E_MISMATCH,
                    "the stores differ on %" PRIu64
                    " objects, which alone keep their old shares; see `symphony doctor`",
                    walk.left_out);
    return status;
}
