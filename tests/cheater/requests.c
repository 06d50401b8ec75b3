/* Cheating about which requests there are, and in the replies to clients. */
#include <string.h>

#include "proto/message.h"
#include "proto/token.h"
#include "tests/cheater/cheater.h"

#define MERGE_WAIT_MS 300

/* Claims that both peers have the request, whether they do or not. */
WRAPPED(queue_add);
symphony_status __wrap_queue_add(struct queue *queue, struct request *request)
{
    struct orders orders = read_orders();
    uint8_t name[ID_BYTES];

    memcpy(name, request->name, ID_BYTES);
    TRY(__real_queue_add(queue, request));
    for (unsigned party = 0; party < PARTIES && ordered(&orders, "merge-clients"); party++)
        queue_notice(queue, name, party);
    return SYMPHONY_OK;
}

WRAPPED(queue_propose);
void __wrap_queue_propose(struct queue *queue, enum lane_kind kind, struct proposal *proposal,
                          struct request **requests)
{
    struct orders orders = read_orders();

    if (ordered(&orders, "merge-clients"))
        sleep_ms(MERGE_WAIT_MS);
    __real_queue_propose(queue, kind, proposal, requests);
    if (proposal->count != 1 || !(ordered(&orders, "invent") || ordered(&orders, "repeat")))
        return;
    memcpy(proposal->names[1], proposal->names[0], ID_BYTES);
    if (ordered(&orders, "invent"))
        randombytes_buf(proposal->names[1], ID_BYTES);
    requests[proposal->count++] = NULL;
    note_done();
}

/* Each peer is told of another batch. */
WRAPPED(links_broadcast);
symphony_status __wrap_links_broadcast(struct links *links, enum message_type type,
                                       struct span body)
{
    struct orders orders = read_orders();
    struct proposal told;
    struct buffer other = {0};

    if (!proposal_read((struct message){(uint8_t)type, body}, LANE_SHORT, &told) ||
        !((ordered(&orders, "merge-clients") && told.count == 2) ||
          (ordered(&orders, "split-proposal") && told.count == 1)))
        return __real_links_broadcast(links, type, body);

    /* Backwards, so that each of two clients' requests stands where the other's does. */
    put_u8(&other, CHORE_NONE);
    told.names[0][0] ^= told.count == 1;
    for (size_t i = told.count; i-- > 0;)
        put_bytes(&other, told.names[i], ID_BYTES);
    note_done();
    channel_send(links->streams[PREVIOUS].channel, (uint8_t)type, body);
    return message_send(links->streams[NEXT].channel, type, &other);
}

/* Party 0 asks for the end of every deleted key at once. */
WRAPPED(store_next_expired);
bool __wrap_store_next_expired(struct store *store, uint64_t seconds, const uint8_t after[ID_BYTES],
                               uint8_t id[ID_BYTES])
{
    struct orders orders = read_orders();

    return __real_store_next_expired(store, ordered(&orders, "purge-early") ? 0 : seconds, after,
                                     id);
}

WRAPPED(store_has_expired);
bool __wrap_store_has_expired(struct store *store, uint64_t seconds, const uint8_t id[ID_BYTES])
{
    struct orders orders = read_orders();

    if (ordered(&orders, "purge-early"))
        note_done();
    return __real_store_has_expired(store, ordered(&orders, "purge-early") ? 0 : seconds, id);
}

/* The orders' step says how a list of one token is forged. */
static void forge_tokens(struct buffer *lie, struct span truth, unsigned how)
{
    enum { HIDE, REPEAT, MOVE, LOCK, NEXT_SLOT };
    struct reader reader = reader_of(truth);
    struct token_state token;

    get_token_state(&reader, &token);
    token.slot += how == MOVE;
    token.user_tries = how == LOCK ? SYMPHONY_MAX_PIN_TRIES : token.user_tries;
    for (unsigned copies = how == HIDE ? 0 : how == REPEAT ? 2 : 1; copies > 0; copies--)
        put_token_state(lie, &token);
    put_u32(lie, get_u32(&reader) + (how == NEXT_SLOT));
}

WRAPPED(reply_result);

/* To prolong a refresh, it refuses each step, and then names a next object that is just ahead. */
static bool tell_a_story(struct buffer *out, struct request_id id, struct span truth,
                         const struct orders *orders)
{
    static uint64_t steps;
    struct buffer lie = {0};

    if (ordered(orders, "forge-tokens")) {
        forge_tokens(&lie, truth, orders->step);
    } else if (ordered(orders, "prolong-refresh")) {
        put_u64(&lie, 0);
        put_u64(&lie, ++steps);
    } else {
        return false;
    }
    __real_reply_result(out, id, buffer_span(&lie), (struct span[SIDES]){0}, (struct span){0});
    if (steps % 2 == 1)
        reply_refusal(out, id, fail(SYMPHONY_E_MISMATCH, "the stores differ"));
    note_done();
    buffer_free(&lie);
    return true;
}

/* The orders' step says which part of the reply is false. */
void __wrap_reply_result(struct buffer *out, struct request_id id, struct span public_part,
                         const struct span shares[SIDES], struct span voucher)
{
    enum { OWN_SHARE, OTHER_SHARE, PUBLIC_PART, VOUCHER, NO_SUCH_KEY, ANOTHER_REQUEST };
    struct orders orders = read_orders();
    struct span parts[] = {shares[PREVIOUS], shares[NEXT], public_part, voucher};
    struct buffer lie = {0};
    bool lies = ordered(&orders, "lie") && id.session != 0 &&
                (orders.step > VOUCHER || parts[orders.step].length > 0);

    if (lies && orders.step <= VOUCHER && buffer_set(&lie, parts[orders.step]) == SYMPHONY_OK) {
        lie.bytes[0] ^= 1;
        parts[orders.step] = buffer_span(&lie);
    }
    if (id.session != 0 && tell_a_story(out, id, public_part, &orders))
        return;
    id.serial += lies && orders.step == ANOTHER_REQUEST;
    __real_reply_result(out, id, parts[PUBLIC_PART], parts, parts[VOUCHER]);
    if (lies && orders.step == NO_SUCH_KEY)
        reply_refusal(out, id, fail(SYMPHONY_E_NO_KEY, "there is no such key"));
    if (lies)
        note_done();
    buffer_free(&lie);
}
