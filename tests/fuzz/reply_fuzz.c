/* What daemons say to a client, even all three alike. */
#include "proto/request.h"
#include "proto/token.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/stand_in.h"

static int take_key(void *context, const symphony_key_info *key)
{
    *(size_t *)context += strlen(key->name) + key->attribute_bytes;
    return 0;
}

static int take_token(void *context, const symphony_token_info *token)
{
    (void)context, (void)token;
    return 0;
}

void set_up(void)
{
    static struct buffer reply, health, page, tokens;

    reply_result(&reply, (struct request_id){1}, a_key_object(),
                 (struct span[]){a_key_object(), a_key_object()}, a_key_object());
    put_health(&health, &(struct health){.version = "1"});
    put_bytes(&page, a_key_object().bytes, a_key_object().length);
    put_bytes(&page, (uint8_t[ID_BYTES]){0}, ID_BYTES);
    put_token_state(&tokens, &(struct token_state){"t", span_of_text("label"), .slot = 1});
    put_u32(&tokens, 2);
    for (const struct buffer *const *sound =
             (const struct buffer *[]){&reply, &health, &page, &tokens, NULL};
         *sound; sound++)
        seed(0, buffer_span(*sound));
    seed(16, (struct span){(const uint8_t[]){3}, 1});
}

void fuzz(struct reader input)
{
    size_t output_bytes = get_u8(&input), seen = 0;
    uint8_t block[BLOCK_BYTES] = {0};
    symphony_params params = {sizeof params, SYMPHONY_AES_ECB, SYMPHONY_DECRYPT};
    symphony_message message = {sizeof message, block, sizeof block, .out = block, sizeof block};
    struct reply_view replies[PARTIES];
    struct buffer joined = {0};
    symphony_key *key = NULL;

    if (reply_read(input.rest, replies) && replies->status == SYMPHONY_OK) {
        replies[1] = replies[2] = replies[0];
        reply_join(replies, &joined);
        buffer_free(&joined);
    }
    get_health(&(struct reader){input.rest}, &(struct health){0});

    answer_with(input.rest, output_bytes);
    symphony_key_list(&lone_client, take_key, &seen);
    answer_with(input.rest, output_bytes);
    symphony_token_list(&lone_client, take_token, NULL, &(uint32_t){0});
    symphony_key_create(&lone_client, "k",
                        &(symphony_key_spec){sizeof(symphony_key_spec), SYMPHONY_KEY_SECRET}, &key);
    symphony_key_free(key);
    symphony_many(&lone_client, a_key_handle(), &params, &message, 1);
    ck_assert_uint_le(message.out_bytes, sizeof block);
    symphony_refresh(&lone_client, NULL, NULL);
}
