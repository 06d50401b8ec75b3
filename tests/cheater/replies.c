/* Cheating in what clients and operators are told. */
#include "proto/message.h"
#include "proto/token.h"
#include "tests/cheater/cheater.h"

/* What the cheater is about to tell a client. */
struct reply {
    struct request_id id;
    struct span shares[SIDES], public_part, ticket;
    struct buffer lie;
};

static void flip(struct reply *reply, struct span *part, size_t at)
{
    if (part->length == 0 || buffer_set(&reply->lie, *part) != SYMPHONY_OK)
        return;
    reply->lie.bytes[at] ^= 1;
    *part = buffer_span(&reply->lie);
    note_done();
}

/* `part` is one of LIES in tests/system/cheater.py. */
static void lie(struct reply *reply, unsigned part)
{
    enum { OWN_SHARE, OTHER_SHARE, PUBLIC_PART, TICKET, TICKET_TAG, WRONG_PIN, ANOTHER_REQUEST };

    if (part == OWN_SHARE || part == OTHER_SHARE) {
        flip(reply, &reply->shares[part == OWN_SHARE ? PREVIOUS : NEXT], 0);
    } else if (part == PUBLIC_PART) {
        flip(reply, &reply->public_part, 0);
    } else if (part == TICKET || part == TICKET_TAG) {
        flip(reply, &reply->ticket, reply->ticket.length / (part == TICKET ? 2 : 1) - 1);
    } else if (part == WRONG_PIN && reply->public_part.length == 1 && reply->ticket.length > 0) {
        reply->public_part = (struct span){(const uint8_t *)"", 1};
        reply->ticket = (struct span){0};
        note_done();
    } else if (part == ANOTHER_REQUEST) {
        reply->id.serial++;
        note_done();
    }
}

/* `how` says how a list of one token is forged. */
static void forge_tokens(struct reply *reply, unsigned how)
{
    enum { HIDE, REPEAT, MOVE, LOCK, NEXT_SLOT };
    struct reader reader = reader_of(reply->public_part);
    struct token_state token;

    get_token_state(&reader, &token);
    token.slot += how == MOVE;
    token.user_tries = how == LOCK ? SYMPHONY_MAX_PIN_TRIES : token.user_tries;
    for (unsigned copies = how == HIDE ? 0 : how == REPEAT ? 2 : 1; copies > 0; copies--)
        put_token_state(&reply->lie, &token);
    put_u32(&reply->lie, get_u32(&reader) + (how == NEXT_SLOT));
    reply->public_part = buffer_span(&reply->lie);
    note_done();
}

/* It says that a step of a refresh has only reached an object that is just ahead. */
static void prolong_refresh(struct reply *reply)
{
    static _Atomic uint64_t steps;

    put_u64(&reply->lie, 0);
    put_u64(&reply->lie, ++steps);
    put_u32(&reply->lie, 1);
    reply->public_part = buffer_span(&reply->lie);
    note_done();
}

WRAPPED(reply_result);
void __wrap_reply_result(struct buffer *out, struct request_id id, struct span public_part,
                         const struct span shares[SIDES], struct span ticket,
                         const uint8_t *generation)
{
    struct orders orders = id.session != 0 ? read_orders() : (struct orders){0};
    struct reply reply = {id, {shares[PREVIOUS], shares[NEXT]}, public_part, ticket};

    if (ordered(&orders, "lie"))
        lie(&reply, orders.step);
    else if (ordered(&orders, "forge-tokens"))
        forge_tokens(&reply, orders.step);
    else if (ordered(&orders, "prolong-refresh"))
        prolong_refresh(&reply);
    __real_reply_result(out, reply.id, reply.public_part, reply.shares, reply.ticket, generation);

    /* With the status that is the orders' step. */
    if (ordered(&orders, "refuse")) {
        reply_refusal(out, id, fail((symphony_status)orders.step, "the cheater says so"));
        note_done();
    }
    buffer_free(&reply.lie);
}

/* Having broken a login off, it is the only one to give a verdict: that the PIN is wrong. */
WRAPPED(reply_refusal);
void __wrap_reply_refusal(struct buffer *out, struct request_id id, symphony_status status)
{
    static const uint8_t zeros[DIGEST_BYTES];
    struct orders orders = read_orders();

    if (ordered(&orders, "deny-pin"))
        __real_reply_result(out, id, (struct span){zeros, 1}, (struct span[SIDES]){0},
                            (struct span){0}, zeros);
    else
        __real_reply_refusal(out, id, status);
}

/* To frame the others, it tells its peers of alarms in the trio whose hosts are the step. */
WRAPPED(alarms_trios);
uint64_t __wrap_alarms_trios(struct alarms *alarms)
{
    struct orders orders = read_orders();

    if (!ordered(&orders, "accuse"))
        return __real_alarms_trios(alarms);
    note_done();
    return (uint64_t)1 << trio_number(trio_of(orders.step));
}

/* And it tells its clients the same. */
WRAPPED(welcome_send);
symphony_status __wrap_welcome_send(struct channel *channel, symphony_status status,
                                    const struct welcome *welcome)
{
    struct orders orders = read_orders();

    if (!welcome || !ordered(&orders, "accuse"))
        return __real_welcome_send(channel, status, welcome);

    struct welcome false_one = *welcome;
    false_one.troubled = (uint64_t)1 << trio_number(trio_of(orders.step));
    return __real_welcome_send(channel, status, &false_one);
}
