/* --lines: each line is a message.
 * They go to the cluster thousands at a time, in constant memory. */
#include <string.h>

#include "cli/transform.h"

#define WINDOW_BYTES ((size_t)512 << 10)
#define MAX_LINES 32768
#define MAX_TAGS_BYTES ((size_t)1 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Tops the window up. It is not full only at the end of the input. */
static symphony_status fill(struct transform *transform)
{
    struct buffer *in = &transform->in;
    size_t wanted = WINDOW_BYTES - in->length, got = 0;
    uint8_t *room = buffer_reserve(in, wanted);

    TRY(room ? files_read(&transform->files, room, wanted, &got) : out_of_memory());
    in->length += got;
    return SYMPHONY_OK;
}

/* Takes the next line, without its ending. At the end of the input a line needs none. */
static bool next_line(struct reader *text, bool at_end, struct span *line)
{
    const uint8_t *end = memchr(text->rest.bytes, '\n', text->rest.length);

    if (!end) {
        *line = get_span(text, at_end ? text->rest.length : 0);
        return line->length > 0;
    }
    *line = get_span(text, (size_t)(end - text->rest.bytes));
    line->length -= line->length > 0 && end[-1] == '\r';
    get_u8(text);
    return true;
}

/* A line that is longer than the window is streamed. */
static symphony_status tag_long_line(struct transform *transform)
{
    struct buffer *in = &transform->in;
    struct reader text = reader_of(buffer_span(in));
    struct span line;

    TRY(transform_start(transform));
    while (!next_line(&text, in->length < WINDOW_BYTES, &line)) {
        /* The last byte stays, as it may be the start of a CRLF. */
        TRY(transform_update(transform, (struct span){in->bytes, in->length - 1}));
        buffer_drop(in, in->length - 1);
        TRY(fill(transform));
        text = reader_of(buffer_span(in));
    }
    TRY(transform_update(transform, line));
    buffer_drop(in, in->length - text.rest.length);
    TRY(transform_finish(transform));
    return files_write_hex(&transform->files, buffer_span(&transform->out), transform->out.length);
}

static symphony_status tag_some_lines(struct transform *transform, size_t tag_bytes)
{
    static symphony_message messages[MAX_LINES];
    struct buffer *in = &transform->in, *out = &transform->out;
    struct reader text = reader_of(buffer_span(in));
    size_t most = min_size(MAX_LINES, divide_up(MAX_TAGS_BYTES, tag_bytes)), count = 0;
    struct span line;

    buffer_clear(out);
    if (!buffer_reserve(out, most * tag_bytes))
        return out_of_memory();
    for (; count < most && next_line(&text, in->length < WINDOW_BYTES, &line); count++)
        messages[count] =
            (symphony_message){sizeof *messages, line.bytes, line.length,
                               .out = put_space(out, tag_bytes), .capacity = tag_bytes};
    if (count == 0)
        return tag_long_line(transform);
    TRY(symphony_many(transform->call->client, transform->key, &transform->params, messages,
                      count));
    buffer_drop(in, in->length - text.rest.length);
    return files_write_hex(&transform->files, buffer_span(out), tag_bytes);
}

symphony_status tag_lines(struct transform *transform)
{
    struct buffer *in = &transform->in;
    size_t mark = strlen(BYTE_ORDER_MARK);

    if (transform->mechanism->iv_bytes > 0)
        return fail(
            SYMPHONY_E_USAGE,
            "gmac needs a new IV for each message, so it does not go with --lines: use cmac");
    TRY(transform_start(transform));

    size_t tag_bytes = symphony_finish_bound(transform->stream, 0);
    TRY(fill(transform));
    if (in->length >= mark && memcmp(in->bytes, BYTE_ORDER_MARK, mark) == 0)
        buffer_drop(in, mark);
    else if (in->length >= 2 &&
             (memcmp(in->bytes, "\xff\xfe", 2) == 0 || memcmp(in->bytes, "\xfe\xff", 2) == 0) &&
             memchr(in->bytes, 0, in->length))
        return fail(SYMPHONY_E_USAGE, "the input is UTF-16, whose lines would match nobody else's: "
                                      "convert it with `iconv -f utf-16 -t utf-8`");

    for (;;) {
        TRY(fill(transform));
        if (in->length == 0)
            return SYMPHONY_OK;
        TRY(tag_some_lines(transform, tag_bytes));
    }
}
