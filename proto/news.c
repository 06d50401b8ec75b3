#include "proto/news.h"

#include "proto/start.h"

symphony_status members_send(struct channel *channel, const struct members *members)
{
    struct buffer body = {0};

    put_members(&body, members);
    return message_send(channel, MESSAGE_MEMBERS, &body);
}

bool members_read(struct message message, struct members *members)
{
    struct reader reader = reader_of(message.body);

    get_members(&reader, members);
    return message.type == MESSAGE_MEMBERS && reader_done(&reader);
}

static struct span newest_of(struct span starts)
{
    struct reader reader = reader_of(starts);

    while (reader.rest.length > MAX_STARTS_BYTES && !reader.failed)
        get_start(&reader, &(struct start){0});
    return reader.rest;
}

symphony_status member_history_send(struct channel *channel, symphony_status status,
                                    const struct member_history *history)
{
    struct buffer body = {0};

    put_outcome(&body, status);
    if (status == SYMPHONY_OK) {
        struct span starts = newest_of(history->starts);

        put_members(&body, &history->present);
        put_bytes(&body, starts.bytes, starts.length);
    }
    return message_send(channel, MESSAGE_STARTS, &body);
}

symphony_status member_history_read(struct message message, struct member_history *history)
{
    struct reader reader = reader_of(message.body);

    TRY(get_outcome(&reader));
    get_members(&reader, &history->present);
    history->starts = reader.rest;
    if (message.type != MESSAGE_STARTS || reader.failed)
        return fail(SYMPHONY_E_UNAVAILABLE, "its list of starts is malformed");
    return SYMPHONY_OK;
}
