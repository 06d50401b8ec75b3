#include "mpcd/service/request.h"

#include <stdlib.h>
#include <string.h>

#include "proto/digest.h"

#define SHORT_REQUEST_COST 64
#define SHORT_BATCH_COST 512

/* Beyond this a batch outgrows the processor's cache, and gains nothing from shared rounds. */
#define BULK_BATCH_COST 2048

enum operation request_operation(const struct request *request)
{
    return request->view.header.bytes[0];
}

/* A malformed header gets some cost here, and is refused at admission. */
static size_t cipher_cost(struct span header)
{
    struct reader reader = reader_of(header);
    struct cipher_header cipher;
    size_t cost = 0;

    get_u8(&reader);
    get_cipher_header(&reader, &cipher);
    while (!reader.failed && reader.rest.length > 0) {
        struct piece piece;
        get_piece(&reader, &cipher, &piece);
        cost += piece_cost(&piece);
    }
    return cost;
}

symphony_status request_new(unsigned party, const uint8_t client[PUBLIC_KEY_BYTES],
                            struct span body, struct request **request)
{
    struct request *made = calloc(1, sizeof *made);
    if (!made)
        return out_of_memory();

    put_bytes(&made->body, body.bytes, body.length);
    if (made->body.failed || !request_read(buffer_span(&made->body), party, &made->view)) {
        request_free(made);
        return fail(SYMPHONY_E_USAGE, "it sent a malformed request");
    }

    struct digest digest;
    memcpy(made->client, client, PUBLIC_KEY_BYTES);
    digest_begin(&digest, "symphony ticket");
    digest_add(&digest, client, PUBLIC_KEY_BYTES);
    digest_add(&digest, &made->view.id, sizeof made->view.id);
    digest_end(&digest, made->ticket, ID_BYTES);

    made->kind = LANE_STORE;
    if (request_operation(made) == OPERATION_CIPHER) {
        made->cost = cipher_cost(made->view.header);
        made->kind = made->cost <= SHORT_REQUEST_COST ? LANE_SHORT : LANE_BULK;
    }
    *request = made;
    return SYMPHONY_OK;
}

void request_free(struct request *request)
{
    if (!request)
        return;
    buffer_free(&request->body);
    buffer_free(&request->reply);
    free(request);
}

struct batch_room batch_room_of(enum lane_kind kind)
{
    static const struct batch_room rooms[] = {
        [LANE_SHORT] = {MAX_BATCH_REQUESTS, SHORT_BATCH_COST},
        [LANE_STORE] = {1, MAX_STEP_BLOCKS},
        [LANE_BULK] = {MAX_BATCH_REQUESTS, BULK_BATCH_COST},
    };

    return rooms[kind];
}

bool batch_room_take(struct batch_room *room, const struct request *request)
{
    /* A request above the limit of a step is proposed all the same, in order to be refused. */
    size_t cost = min_size(request->cost, MAX_STEP_BLOCKS);

    if (room->requests == 0 || cost > room->cost)
        return false;
    room->requests--;
    room->cost -= cost;
    return true;
}
