/* Channels, and the sharing of requests and replies that travel on them. */
#include "proto/request.h"
#include "tests/support/test.h"

static struct channel *caller, *callee;

/* Moves all that is outgoing, and flips one bit of it unless `flip` is past its end. */
static void carry(struct channel *from, struct channel *to, size_t flip)
{
    if (flip < from->outgoing.length)
        from->outgoing.bytes[flip] ^= 1;
    put_bytes(&to->incoming, from->outgoing.bytes, from->outgoing.length);
    buffer_clear(&from->outgoing);
}

static symphony_status shake_hands(bool pin_the_right_key, size_t flip)
{
    enum noise_suite suite = NOISE_CHACHAPOLY;
    struct identity ours, theirs;

    identity_generate(&ours);
    identity_generate(&theirs);
    channel_free(caller);
    channel_free(callee);
    caller = channel_new(-1);
    callee = channel_new(-1);
    TRY(channel_initiate(caller, suite, &ours, (pin_the_right_key ? &theirs : &ours)->public_key));
    carry(caller, callee, flip);
    TRY(channel_respond(callee, &theirs));
    carry(callee, caller, SIZE_MAX);
    TRY(channel_confirm(caller, &suite));
    ck_assert(caller->established && callee->established);
    ck_assert_mem_eq(callee->remote, ours.public_key, PUBLIC_KEY_BYTES);
    callee->max_message = 1 << 20;
    return SYMPHONY_OK;
}

START_TEST(a_handshake_fails_with_another_key_or_any_altered_byte)
{
    ck_assert_int_ne(shake_hands(false, SIZE_MAX), SYMPHONY_OK);
    for (size_t byte = 0; byte < 10 + NOISE_FIRST_BYTES; byte++)
        ck_assert_int_ne(shake_hands(true, byte), SYMPHONY_OK);
}
END_TEST

/* The version is in the prologue, so nobody on the way can make the two speak an older one. */
START_TEST(a_caller_is_answered_in_the_previous_version_only_if_it_chose_that)
{
    enum noise_suite suite = NOISE_CHACHAPOLY;
    struct identity ours, theirs;
    bool chosen = _i;

    identity_generate(&ours);
    identity_generate(&theirs);
    caller = channel_new(-1);
    callee = channel_new(-1);
    caller->version -= chosen;
    ck_ok(channel_initiate(caller, suite, &ours, theirs.public_key));
    caller->outgoing.bytes[strlen("SYMPHONY")] = PROTOCOL_VERSION - 1;
    carry(caller, callee, SIZE_MAX);
    ck_assert_int_eq(channel_respond(callee, &theirs) == SYMPHONY_OK, chosen);
    carry(callee, caller, SIZE_MAX);
    ck_ok(channel_confirm(caller, &suite));
    ck_assert_int_eq(caller->established, chosen);
}
END_TEST

START_TEST(messages_of_every_length_around_a_record_arrive_whole)
{
    static uint8_t bytes[2 * NOISE_MAX_MESSAGE];

    fill_random(bytes, sizeof bytes);
    ck_ok(shake_hands(true, SIZE_MAX));
    for (size_t length = 0; length < sizeof bytes;
         length += (length + 40) % NOISE_MAX_MESSAGE < 44 ? 1 : NOISE_MAX_MESSAGE - 44) {
        struct message message;
        bool received = false;

        ck_ok(channel_send(caller, 7, (struct span){bytes, length}));
        carry(caller, callee, SIZE_MAX);
        ck_ok(channel_receive(callee, &message, &received));
        ck_assert(received && message.type == 7 &&
                  span_equal(message.body, (struct span){bytes, length}));
    }
}
END_TEST

START_TEST(an_altered_dropped_or_overlong_message_is_refused)
{
    struct message message;
    bool received = false;

    ck_ok(shake_hands(true, SIZE_MAX));
    ck_ok(channel_send(caller, 7, span_of_text("first")));
    if (_i == 1)
        buffer_clear(&caller->outgoing);
    callee->max_message = _i == 2 ? 4 : 100;
    ck_ok(channel_send(caller, 7, span_of_text("second")));
    carry(caller, callee, _i == 0 ? 4 : SIZE_MAX);
    ck_assert_int_ne(channel_receive(callee, &message, &received), SYMPHONY_OK);
}
END_TEST

START_TEST(a_client_catches_any_one_party_that_alters_its_share_of_a_result)
{
    uint8_t shares[PARTIES][40];
    struct buffer bodies[PARTIES] = {0}, joined = {0};
    struct reply_view replies[PARTIES];

    fill_random(shares, sizeof shares);
    for (unsigned party = 0; party < PARTIES; party++) {
        uint8_t held[SIDES][40];

        memcpy(held[PREVIOUS], shares[party], 40);
        memcpy(held[NEXT], shares[neighbour(party, NEXT)], 40);
        held[_i % 2][17] ^= party == (unsigned)_i / 2;
        reply_result(&bodies[party], (struct request_id){0}, (struct span){0},
                     (struct span[]){{held[PREVIOUS], 40}, {held[NEXT], 40}}, (struct span){0},
                     (const uint8_t[DIGEST_BYTES]){0});
        ck_assert(reply_read(buffer_span(&bodies[party]), &replies[party]));
    }
    ck_fails(reply_join(FIRST_TRIO, replies, &joined), SYMPHONY_E_CHEATED, "different shares");
    ck_assert_uint_eq(joined.length, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_handshake_fails_with_another_key_or_any_altered_byte);
    tcase_add_loop_test(tests, a_caller_is_answered_in_the_previous_version_only_if_it_chose_that,
                        0, 2);
    tcase_add_test(tests, messages_of_every_length_around_a_record_arrive_whole);
    tcase_add_loop_test(tests, an_altered_dropped_or_overlong_message_is_refused, 0, 3);
    tcase_add_loop_test(tests, a_client_catches_any_one_party_that_alters_its_share_of_a_result, 0,
                        2 * PARTIES);
}
