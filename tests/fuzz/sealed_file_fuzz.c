/* A sealed file, fed in pieces of any size. Whatever opens must be what was sealed. */
#include <stdlib.h>

#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/stand_in.h"

#define NONCE_BYTES 32

static const uint8_t PLAIN[(64 << 10) + 10];

/* Each call gets exactly the room that it asks for, so that a byte too many is found. */
static symphony_status pass_through(struct buffer *out, struct reader in, size_t piece,
                                    uint32_t flags)
{
    symphony_params params = {sizeof params, SYMPHONY_SEALED_FILE, SYMPHONY_SEAL, flags};
    symphony_stream *stream = NULL;

    answer_with((struct span){PLAIN, flags ? 0 : NONCE_BYTES}, FILE_KEY_BYTES);

    symphony_status status = symphony_start(&lone_client, a_key_handle(), &params, &stream);
    for (bool ended = false; status == SYMPHONY_OK && !ended;) {
        struct span next = get_span(&in, min_size(piece, in.rest.length));

        ended = next.length == 0;

        size_t room = (ended ? symphony_finish_bound : symphony_update_bound)(stream, next.length),
               length = 0;
        uint8_t *bytes = malloc(max_size(room, 1));
        status = ended ? symphony_finish(stream, bytes, room, &length)
                       : symphony_update(stream, next.bytes, next.length, bytes, room, &length);
        put_bytes(out, bytes, length);
        free(bytes);
    }
    symphony_stream_free(stream);
    return status;
}

void set_up(void)
{
    for (const size_t *length = (size_t[]){10, sizeof PLAIN, 0}; *length; length++) {
        struct buffer sealed = {0};

        ck_ok(pass_through(&sealed, reader_of((struct span){PLAIN, *length}), 1000, 0));
        seed(*length > 10 ? 255 : 3, buffer_span(&sealed));
        buffer_free(&sealed);
    }
}

void fuzz(struct reader input)
{
    size_t root = get_u8(&input);
    struct buffer opened = {0};

    if (pass_through(&opened, input, 1 + root * root + input.rest.length / 100, SYMPHONY_UNSEAL) ==
        SYMPHONY_OK)
        ck_assert(opened.length == 10 || opened.length == sizeof PLAIN);
    ck_assert(span_equal(buffer_span(&opened),
                         (struct span){PLAIN, min_size(opened.length, sizeof PLAIN)}));
    buffer_free(&opened);
}
