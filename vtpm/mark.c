#include "vtpm/mark.h"

#include <string.h>

#define MAGIC "SYMVTPM"

void mark_put(struct buffer *buffer, const struct mark *mark)
{
    put_bytes(buffer, MAGIC, strlen(MAGIC));
    put_u8(buffer, mark->version);
    put_bytes(buffer, mark->root_id, ID_BYTES);
    put_text(buffer, mark->root_name);
}

symphony_status mark_parse(struct span bytes, struct mark *mark, size_t *length)
{
    struct reader reader = reader_of(bytes);

    *mark = (struct mark){0};
    if (!span_equal(get_span(&reader, strlen(MAGIC)), span_of_text(MAGIC)))
        return fail(SYMPHONY_E_CONFIG, "it was not made by symphony-vtpm");

    mark->version = get_u8(&reader);
    if (mark->version > MARK_NEWEST)
        return fail(SYMPHONY_E_CONFIG, "it has version %u, which needs a later symphony-vtpm",
                    mark->version);

    get_bytes(&reader, mark->root_id, ID_BYTES);
    get_text(&reader, mark->root_name, sizeof mark->root_name);
    if (reader.failed || mark->version == 0 || name_check("key", mark->root_name) != SYMPHONY_OK)
        return fail(SYMPHONY_E_CONFIG, "it is damaged: put back a copy");
    *length = bytes.length - reader.rest.length;
    return SYMPHONY_OK;
}
