/* A key reference, and the saved state of a MAC: what an application hands back to the library. */
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/stand_in.h"

static const symphony_params CMAC = {sizeof CMAC, SYMPHONY_AES_CMAC, SYMPHONY_MAC};

void set_up(void)
{
    uint8_t reference[SYMPHONY_MAX_REFERENCE_BYTES];

    seed(0, (struct span){reference, symphony_key_get_reference(a_key_handle(), reference)});
    seed(0, (struct span){(const uint8_t[45]){1, SYMPHONY_AES_CMAC, [9] = 16, 2}, 45});
}

void fuzz(struct reader input)
{
    uint8_t right[SYMPHONY_MAX_REFERENCE_BYTES];
    struct span ours = {right, symphony_key_get_reference(a_key_handle(), right)};
    symphony_stream *stream = NULL;
    symphony_key *key = NULL;

    get_u8(&input);
    answer_with(a_key_object(), 0);
    if (symphony_key_open_reference(&lone_client, input.rest.bytes, input.rest.length, &key) ==
        SYMPHONY_OK)
        ck_assert(span_equal(input.rest, ours));
    ck_assert(symphony_is_reference(input.rest.bytes, input.rest.length) || !key);
    symphony_key_free(key);

    answer_with(span_of_text("\1"), 0);
    ck_ok(symphony_start(&lone_client, a_key_handle(), &CMAC, &stream));
    if (symphony_restore(stream, input.rest.bytes, input.rest.length) == SYMPHONY_OK)
        symphony_finish(stream, right, sizeof right, &(size_t){0});
    symphony_stream_free(stream);
}
