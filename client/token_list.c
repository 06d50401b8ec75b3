/* Listing tokens. */
#include <string.h>

#include "client/call.h"
#include "proto/token.h"

#define NEXT_SLOT_BYTES 4

static bool same_token(const struct token_state *a, const struct token_state *b)
{
    return strcmp(a->name, b->name) == 0 && span_equal(a->label, b->label) && a->slot == b->slot &&
           memcmp(a->serial, b->serial, sizeof a->serial) == 0 &&
           a->has_user_pin == b->has_user_pin;
}

static bool next_token(struct reader *list, struct token_state *state)
{
    if (list->rest.length <= NEXT_SLOT_BYTES)
        return false;
    get_token_state(list, state);
    return !list->failed;
}

/* Whether a daemon lists the token too. Its counts of tries are taken if they are higher. */
static bool confirms(const struct buffer *encoded, struct token_state *token)
{
    struct reader list = reader_of(buffer_span(encoded));
    struct token_state theirs;

    while (next_token(&list, &theirs)) {
        if (same_token(token, &theirs)) {
            token->user_tries = (uint8_t)max_size(token->user_tries, theirs.user_tries);
            token->officer_tries = (uint8_t)max_size(token->officer_tries, theirs.officer_tries);
            return true;
        }
    }
    return false;
}

/* A token is of use only if all three let the client in, so only those count. */
static symphony_status visit_tokens(const struct result *result, symphony_token_visitor *visit,
                                    void *context, uint32_t *next_slot)
{
    struct reader list = reader_of(buffer_span(&result->public_parts[0]));
    struct token_state token;
    bool wanted = true;

    while (next_token(&list, &token)) {
        if (!wanted || !confirms(&result->public_parts[1], &token) ||
            !confirms(&result->public_parts[2], &token))
            continue;

        symphony_token_info info = {
            token.name, token.label.bytes,  token.label.length, {0},
            token.slot, token.has_user_pin, token.user_tries,   token.officer_tries};
        memcpy(info.serial, token.serial, sizeof info.serial);
        wanted = visit(context, &info) == 0;
    }
    *next_slot = get_u32(&list);
    return reader_done(&list) && *next_slot <= MAX_TOKENS ? SYMPHONY_OK : malformed_result();
}

symphony_status symphony_token_list(symphony_client *client, symphony_token_visitor *visit,
                                    void *context, uint32_t *next_slot)
{
    struct buffer header = {0};
    struct result result = {0};

    NEEDS(client && visit && next_slot);
    put_u8(&header, OPERATION_TOKENS);

    symphony_status status = call_single(client, &header, (struct span){0}, &result);
    if (status == SYMPHONY_OK)
        status = visit_tokens(&result, visit, context, next_slot);
    result_free(&result);
    return status;
}
