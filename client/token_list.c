/* Listing tokens. */
#include <string.h>

#include "client/single.h"
#include "proto/token.h"

#define NEXT_SLOT_BYTES 4

static bool same_token(const struct token_state *a, const struct token_state *b)
{
    return strcmp(a->name, b->name) == 0 && span_equal(a->label, b->label) && a->slot == b->slot &&
           memcmp(a->serial, b->serial, sizeof a->serial) == 0 &&
           a->has_user_pin == b->has_user_pin;
}

/* One daemon's tokens, which come in the order of their names, and then its next slot. */
struct list {
    struct reader reader;
    struct token_state head;
    bool ended;
};

static void advance(struct list *list)
{
    struct token_state last = list->head;

    list->ended = list->reader.rest.length <= NEXT_SLOT_BYTES;
    if (list->ended)
        return;
    get_token_state(&list->reader, &list->head);
    list->reader.failed |= strcmp(last.name, list->head.name) >= 0;
    list->ended = list->reader.failed;
}

/* NULL when all have ended. */
static const struct list *first_by_name(const struct list lists[PARTIES])
{
    const struct list *first = NULL;

    for (const struct list *list = lists; list < lists + PARTIES; list++)
        if (!list->ended && (!first || strcmp(list->head.name, first->head.name) < 0))
            first = list;
    return first;
}

/* One daemon cannot move the middle value outside those of the other two. */
static uint32_t median(const uint32_t values[PARTIES])
{
    return (uint32_t)max_size(min_size(values[0], values[1]),
                              min_size(max_size(values[0], values[1]), values[2]));
}

/* Describes `token`, if two daemons list it next and alike. Each has its own counts of tries. */
static bool confirm(const struct list lists[PARTIES], const struct token_state *token,
                    symphony_token_info *info)
{
    uint32_t user_tries[PARTIES] = {0}, officer_tries[PARTIES] = {0};
    unsigned witnesses = 0;

    for (unsigned party = 0; party < PARTIES; party++) {
        if (lists[party].ended || !same_token(token, &lists[party].head))
            continue;
        witnesses++;
        user_tries[party] = lists[party].head.user_tries;
        officer_tries[party] = lists[party].head.officer_tries;
    }
    *info = (symphony_token_info){
        token->name, token->label.bytes,  token->label.length, {0},
        token->slot, token->has_user_pin, median(user_tries),  median(officer_tries)};
    memcpy(info->serial, token->serial, sizeof info->serial);
    return witnesses >= 2;
}

static void skip_alike(struct list lists[PARTIES], struct token_state token)
{
    for (struct list *list = lists; list < lists + PARTIES; list++)
        if (!list->ended && same_token(&token, &list->head))
            advance(list);
}

/* Policies may differ, so lists may. As with keys, an entry counts if two daemons give it: then one
 * daemon can neither invent a token, nor hide or alter one. */
static symphony_status visit_tokens(const struct result *result, symphony_token_visitor *visit,
                                    void *context, uint32_t *next_slot)
{
    struct list lists[PARTIES] = {0};
    uint32_t slots[PARTIES];
    bool wanted = true;

    for (unsigned party = 0; party < PARTIES; party++) {
        lists[party].reader = reader_of(buffer_span(&result->public_parts[party]));
        advance(&lists[party]);
    }

    /* Of three versions of a token the odd one may come first, so only one list moves at a time. */
    for (const struct list *first; (first = first_by_name(lists));) {
        symphony_token_info info;

        if (wanted && confirm(lists, &first->head, &info)) {
            wanted = visit(context, &info) == 0;
            skip_alike(lists, first->head);
        } else {
            advance(&lists[first - lists]);
        }
    }

    for (unsigned party = 0; party < PARTIES; party++) {
        slots[party] = get_u32(&lists[party].reader);
        if (!reader_done(&lists[party].reader) || slots[party] > MAX_TOKENS)
            return malformed_result();
    }
    *next_slot = slots[0] == slots[1] || slots[0] == slots[2] ? slots[0]
                 : slots[1] == slots[2]                       ? slots[1]
                                                              : 0;
    return SYMPHONY_OK;
}

static int pass_by(void *context, const symphony_token_info *info)
{
    (void)context;
    (void)info;
    return 0;
}

/* A dry run, so that no token is visited before another trio has to be asked. */
static symphony_status check_lists(const struct result *result)
{
    return visit_tokens(result, pass_by, NULL, &(uint32_t){0});
}

symphony_status symphony_token_list(symphony_client *client, symphony_token_visitor *visit,
                                    void *context, uint32_t *next_slot)
{
    struct question question = {.check = check_lists};
    struct result result = {0};

    NEEDS(client && visit && next_slot);
    put_u8(&question.header, OPERATION_TOKENS);

    symphony_status status = call_single(client, &question, &result);
    if (status == SYMPHONY_OK)
        status = visit_tokens(&result, visit, context, next_slot);
    result_free(&result);
    return status;
}
