/* Requests that libsymphony would never send. The daemons alone must refuse them, with no alarm. */
#include "mpcd/batch/queue.h"
#include "tests/support/block.h"
#include "tests/support/oracle.h"

static struct rig *rig;
static uint8_t value[BLOCK_BYTES], data[512];
static const struct span NOTHING, IV = {data, 12};

static struct object import(const char *name, uint32_t usages, uint64_t mechanisms, uint32_t flags)
{
    struct object key = key_named(name, SYMPHONY_KEY_AES_128, sizeof value, SYMPHONY_IMPORTED);

    rig = rig ? rig : rig_new(NULL);
    fill_random(value, sizeof value);
    fill_random(data, sizeof data);
    key.rules = (struct key_rules){key.rules.type, key.rules.bytes, 8, usages, mechanisms, flags};
    return rig_import(rig, key, value);
}

static struct errand *compute(const struct compute_header *header, struct piece piece,
                              const struct errand *stream)
{
    struct layout layout;

    layout_of(header, &piece, &layout);

    struct errand *errand =
        ask_compute(rig, header, piece, (struct span){data, layout_input(&layout)}, stream);
    rig_serve(rig);
    return errand;
}

static void assert_no_alarm(void)
{
    assert_no_alarms(rig);
}

START_TEST(mismatched_shares_refuse_one_request_and_spare_its_batch)
{
    struct object key = import("k", ORDINARY_USAGES, 0, 0);
    struct compute_header header = header_for(&key, SYMPHONY_AES_ECB, SYMPHONY_ENCRYPT);
    struct span block = {data, BLOCK_BYTES};
    struct errand *broken =
        ask_compute(rig, &header, (struct piece){PIECE_LAST, BLOCK_BYTES}, block, NULL);
    struct errand *sound =
        ask_compute(rig, &header, (struct piece){PIECE_LAST, BLOCK_BYTES}, block, NULL);
    uint8_t expected[BLOCK_BYTES];
    struct request_view view;

    ck_assert(
        request_read(buffer_span(&broken->bodies[_i]), PROTOCOL_VERSION, (unsigned)_i, &view));
    *(uint8_t *)view.shares[NEXT].bytes ^= 1;
    rig_serve(rig);
    assert_refused(broken, SYMPHONY_E_MISMATCH);
    ck_assert(span_equal(
        output_of(sound),
        (struct span){expected, oracle_cipher("aes-128-ecb", true, value, NULL, block, expected)}));
}
END_TEST

START_TEST(a_request_that_one_party_refuses_has_no_say_in_its_batch)
{
    rig = rig_new((const char *[]){NULL, "allow = import, encrypt on *", NULL});

    struct object first = import("a", ORDINARY_USAGES, 0, 0),
                  second = import("b", ORDINARY_USAGES, 0, 0);
    struct compute_header headers[] = {header_for(&second, SYMPHONY_AES_ECB, SYMPHONY_DECRYPT),
                                       header_for(&first, SYMPHONY_AES_ECB, SYMPHONY_ENCRYPT),
                                       header_for(&second, SYMPHONY_AES_ECB, SYMPHONY_ENCRYPT)};
    struct span block = {data, BLOCK_BYTES};
    uint8_t expected[BLOCK_BYTES];

    headers[0].sbox = SYMPHONY_SBOX_CIRCUIT;
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        ask_compute(rig, &headers[i], (struct piece){PIECE_LAST, BLOCK_BYTES}, block, NULL);
    rig_serve(rig);
    ck_assert_int_eq(reply_of(&rig->errands[0], 1).status, SYMPHONY_E_DENIED);
    ck_assert_int_eq(reply_of(&rig->errands[0], 0).status, SYMPHONY_E_MISMATCH);
    ck_assert(span_equal(
        output_of(&rig->errands[2]),
        (struct span){expected, oracle_cipher("aes-128-ecb", true, value, NULL, block, expected)}));
}
END_TEST

START_TEST(the_daemons_enforce_a_keys_usages_mechanisms_and_shortest_tag)
{
    struct object key = import("k", SYMPHONY_ENCRYPT, SYMPHONY_MECHANISM_BIT(SYMPHONY_AES_GCM), 0);
    struct compute_header header = header_for(&key, _i == 0 ? SYMPHONY_AES_CTR : SYMPHONY_AES_GCM,
                                              _i == 1 ? SYMPHONY_DECRYPT : SYMPHONY_ENCRYPT);

    header.tag_bytes = _i == 2 ? 7 : header.tag_bytes;
    assert_refused(compute(&header,
                           (struct piece){PIECE_LAST, 5, .iv = {data, header.mechanism->iv_bytes}},
                           NULL),
                   SYMPHONY_E_DENIED);
}
END_TEST

START_TEST(a_bad_verdict_releases_no_plaintext_and_no_ticket)
{
    struct object key = import("k", SYMPHONY_DECRYPT, SYMPHONY_MECHANISM_BIT(SYMPHONY_AES_GCM), 0);
    struct compute_header header = header_for(&key, SYMPHONY_AES_GCM, SYMPHONY_DECRYPT);
    struct errand *errand =
        compute(&header, (struct piece){_i ? PIECE_TAG : PIECE_LAST, 40, .iv = IV}, NULL);

    for (unsigned party = 0; party < PARTIES; party++) {
        struct reply_view reply = reply_of(errand, party);

        ck_assert(span_equal(reply.public_part, (struct span){(const uint8_t[]){0}, 1}));
        ck_assert(sodium_is_zero(reply.share.bytes, reply.share.length) &&
                  reply.ticket.length == 0);
    }
}
END_TEST

START_TEST(gcm_keystream_needs_a_good_tag_for_that_iv_and_length)
{
    struct object key = import("k", SYMPHONY_DECRYPT, SYMPHONY_MECHANISM_BIT(SYMPHONY_AES_GCM), 0);
    struct compute_header header = header_for(&key, SYMPHONY_AES_GCM, SYMPHONY_DECRYPT);
    uint8_t sealed[32 + BLOCK_BYTES];

    assert_refused(compute(&header, (struct piece){PIECE_KEYSTREAM, 32, .iv = IV}, NULL),
                   SYMPHONY_E_DENIED);

    struct errand unverified =
        errand_keep(compute(&header, (struct piece){PIECE_MORE, 32, .iv = IV}, NULL));
    assert_refused(compute(&header, (struct piece){PIECE_KEYSTREAM, 32, .iv = IV}, &unverified),
                   SYMPHONY_E_USAGE);

    oracle_cipher("aes-128-gcm", true, value, IV.bytes, (struct span){data, 32}, sealed);
    ask_compute(rig, &header, (struct piece){PIECE_TAG, 32, .iv = IV},
                (struct span){sealed, sizeof sealed}, NULL);
    rig_serve(rig);

    struct errand verified = errand_keep(rig->errands);
    assert_refused(compute(&header, (struct piece){PIECE_KEYSTREAM, 33, .iv = IV}, &verified),
                   SYMPHONY_E_USAGE);
    assert_refused(
        compute(&header, (struct piece){PIECE_KEYSTREAM, 32, .iv = {data + 1, 12}}, &verified),
        SYMPHONY_E_USAGE);
    xor_bytes(
        sealed,
        output_of(compute(&header, (struct piece){PIECE_KEYSTREAM, 32, .iv = IV}, &verified)).bytes,
        32);
    ck_assert_mem_eq(sealed, data, 32);
}
END_TEST

START_TEST(a_state_is_bound_to_its_client_key_and_mechanism)
{
    struct object key = import("k", ORDINARY_USAGES, 0, 0),
                  other = import("other", ORDINARY_USAGES, 0, 0);
    struct compute_header header = header_for(&key, SYMPHONY_AES_CMAC, SYMPHONY_MAC);
    struct errand state =
        errand_keep(compute(&header, (struct piece){PIECE_MORE, BLOCK_BYTES}, NULL));

    header = header_for(_i == 0 ? &other : &key,
                        _i == 1 ? SYMPHONY_HMAC_SHA3_256 : SYMPHONY_AES_CMAC, SYMPHONY_MAC);
    rig->client = _i == 2 ? 2 : 1;
    assert_refused(compute(&header, (struct piece){PIECE_LAST, 1}, &state), SYMPHONY_E_USAGE);
}
END_TEST

/* Even two states of one run, at one position, are different sharings (rule 9). */
START_TEST(tickets_of_different_states_cannot_be_mixed)
{
    struct object key = import("k", ORDINARY_USAGES, 0, 0);
    struct compute_header header = header_for(&key, SYMPHONY_AES_CMAC, SYMPHONY_MAC);

    for (size_t i = 0; i < 2; i++)
        ask_compute(rig, &header, (struct piece){PIECE_MORE, BLOCK_BYTES},
                    (struct span){data + i, BLOCK_BYTES}, NULL);
    rig_serve(rig);

    struct errand states[] = {errand_keep(&rig->errands[0]), errand_keep(&rig->errands[1])};
    struct errand *mixed =
        ask_compute(rig, &header, (struct piece){PIECE_LAST, 1}, (struct span){data, 1}, states);
    struct request_view view;

    ck_assert(request_read(buffer_span(&mixed->bodies[_i]), PROTOCOL_VERSION, (unsigned)_i, &view));
    memcpy((uint8_t *)view.shown.stream.bytes, reply_of(&states[1], (unsigned)_i).ticket.bytes,
           view.shown.stream.length);
    rig_serve(rig);
    assert_refused(mixed, SYMPHONY_E_MISMATCH);
}
END_TEST

/* Begins a stream under a key that demands the cluster's IVs, and takes 32 bytes of it. */
static struct span begin_stream(struct compute_header *header)
{
    static uint8_t iv[12];
    struct object key = import("k", SYMPHONY_ENCRYPT, SYMPHONY_MECHANISM_BIT(SYMPHONY_AES_GCM),
                               SYMPHONY_KEY_CLUSTER_IV);

    *header = header_for(&key, SYMPHONY_AES_GCM, SYMPHONY_ENCRYPT);
    header->fresh_iv = true;
    memcpy(iv,
           reply_of(compute(header, (struct piece){PIECE_KEYSTREAM}, NULL), 0).public_part.bytes,
           sizeof iv);
    header->fresh_iv = false;
    ck_assert_uint_eq(
        output_of(compute(header, (struct piece){PIECE_KEYSTREAM, 32, .iv = {iv, sizeof iv}}, NULL))
            .length,
        32);
    return (struct span){iv, sizeof iv};
}

START_TEST(a_clusters_iv_gives_each_byte_of_keystream_once_and_one_tag)
{
    struct compute_header header;
    struct span iv = begin_stream(&header);
    const struct piece attempts[] = {
        {PIECE_KEYSTREAM, 16, 0, 16, iv}, {PIECE_LAST, 16, .iv = iv},
        {PIECE_KEYSTREAM, 16, 0, 32, IV}, {PIECE_KEYSTREAM, 16, 0, 32, iv},
        {PIECE_TAG, 32, .iv = iv},        {PIECE_KEYSTREAM, 16, 0, 32, iv},
    };

    rig->client = _i == 3 ? 2 : 1;
    if (_i >= 4)
        ck_assert_uint_eq(
            output_of(compute(&header, (struct piece){PIECE_TAG, 32, .iv = iv}, NULL)).length,
            BLOCK_BYTES);
    assert_refused(compute(&header, attempts[_i], NULL), SYMPHONY_E_DENIED);
}
END_TEST

START_TEST(a_clusters_iv_gives_its_keystream_in_order)
{
    struct compute_header header;
    struct span iv = begin_stream(&header);

    assert_refused(compute(&header, (struct piece){PIECE_KEYSTREAM, 16, 0, _i ? 48 : 32, iv}, NULL),
                   _i ? SYMPHONY_E_DENIED : SYMPHONY_OK);
}
END_TEST

/* Each key takes as long to unwrap as a quarter of a full batch takes to compute. */
START_TEST(preparing_a_key_of_the_callers_takes_room_in_a_batch)
{
    struct object root = import("root", WRAP_USAGES, 0, 0);
    struct compute_header header = header_for(&root, SYMPHONY_KMAC_128, SYMPHONY_MAC);
    struct request *requests[MAX_ERRANDS];
    struct place place = {0};
    struct proposal proposal;
    static struct queue queue;

    header.key.tweak = (struct tweak){SYMPHONY_WRAPPED_FIXED_KEY, SYMPHONY_KEY_SECRET};
    header.key.wrapped_bytes = SYMPHONY_MAX_KEY_BYTES;
    ck_ok(queue_init(&queue, LEADER));
    for (size_t i = 0; i < MAX_ERRANDS; i++) {
        header.key.wrapped[0] = (uint8_t)i;
        ck_ok(request_new(
            PROTOCOL_VERSION, 0, data, (struct lease_id){0},
            buffer_span(
                ask_compute(rig, &header, (struct piece){PIECE_LAST}, NOTHING, NULL)->bodies),
            &requests[i]));
        requests[i]->place = &place;
        ck_ok(queue_add(&queue, requests[i]));
        for (unsigned party = 0; party < PARTIES; party++)
            queue_notice(&queue, requests[i]->name, party);
    }
    queue_propose(&queue, LANE_BULK, &proposal, requests);
    ck_assert_uint_eq(proposal.count, 3);
}
END_TEST

START_TEST(a_fixed_wrapped_key_is_never_unwrapped_and_wrapped_data_is_no_key)
{
    struct object root = import("root", WRAP_USAGES, 0, 0);
    struct compute_header header = _i ? header_for(&root, SYMPHONY_AES_ECB, SYMPHONY_ENCRYPT)
                                      : header_for(&root, SYMPHONY_TWEAKED_WRAP, SYMPHONY_UNWRAP);

    header.key.tweak = (struct tweak){_i ? SYMPHONY_WRAPPED_DATA : SYMPHONY_WRAPPED_FIXED_KEY,
                                      SYMPHONY_KEY_AES_128};
    header.key.wrapped_bytes = _i ? BLOCK_BYTES : 0;
    assert_refused(compute(&header, (struct piece){PIECE_LAST, BLOCK_BYTES}, NULL),
                   SYMPHONY_E_USAGE);
}
END_TEST

START_TEST(copies_of_a_request_that_differ_in_cost_never_meet_in_a_batch)
{
    struct object key = import("k", ORDINARY_USAGES, 0, 0);
    struct compute_header header = header_for(&key, SYMPHONY_AES_OFB, SYMPHONY_ENCRYPT);
    struct request *copies[2];

    for (size_t i = 0; i < COUNT_OF(copies); i++) {
        struct errand *errand = ask_compute(rig, &header, (struct piece){PIECE_LAST, 1024 << i},
                                            (struct span){data, BLOCK_BYTES}, NULL);

        ck_ok(request_new(PROTOCOL_VERSION, 0, data, (struct lease_id){0},
                          buffer_span(errand->bodies), &copies[i]));
        rig->count = 0;
    }
    ck_assert_mem_ne(copies[0]->name, copies[1]->name, ID_BYTES);
    request_free(copies[0]);
    request_free(copies[1]);
}
END_TEST

/* Each byte of a sound request's header in turn is changed, in the same way for all three. */
START_TEST(no_header_stops_a_daemon_or_puts_it_out_of_step)
{
    static const symphony_mechanism mechanisms[] = {SYMPHONY_AES_CBC, SYMPHONY_AES_GCM,
                                                    SYMPHONY_AES_CMAC, SYMPHONY_HMAC_SHA3_256};
    struct object key = import("k", ORDINARY_USAGES, 0, 0);
    struct compute_header header =
        header_for(&key, mechanisms[_i], _i < 2 ? SYMPHONY_DECRYPT : SYMPHONY_MAC);
    struct piece piece = {PIECE_LAST, 32, .iv = _i == 1 ? IV : NOTHING};
    struct buffer sound = {0};
    struct layout layout;

    ck_assert(layout_of(&header, &piece, &layout));
    put_u8(&sound, OPERATION_COMPUTE);
    put_compute_header(&sound, &header);
    put_piece(&sound, &piece);
    for (size_t change = 0; change < 32 * sound.length; change++) {
        struct buffer changed = {0};

        ck_ok(buffer_set(&changed, buffer_span(&sound)));
        changed.bytes[change / 32] =
            (uint8_t)(change % 32 < 30 ? change % 32 : 0x61 + change % 32 * 0x80);
        ask(rig, &changed, (struct span){data, layout_input(&layout)}, NULL);
        rig_serve(rig);
        assert_no_alarm();
    }
    buffer_free(&sound);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_clusters_iv_gives_its_keystream_in_order, 0, 2);
    tcase_add_test(tests, preparing_a_key_of_the_callers_takes_room_in_a_batch);
    tcase_add_checked_fixture(tests, NULL, assert_no_alarm);
    tcase_add_loop_test(tests, mismatched_shares_refuse_one_request_and_spare_its_batch, 0,
                        PARTIES);
    tcase_add_test(tests, a_request_that_one_party_refuses_has_no_say_in_its_batch);
    tcase_add_loop_test(tests, the_daemons_enforce_a_keys_usages_mechanisms_and_shortest_tag, 0, 3);
    tcase_add_loop_test(tests, a_bad_verdict_releases_no_plaintext_and_no_ticket, 0, 2);
    tcase_add_test(tests, gcm_keystream_needs_a_good_tag_for_that_iv_and_length);
    tcase_add_loop_test(tests, a_state_is_bound_to_its_client_key_and_mechanism, 0, 3);
    tcase_add_loop_test(tests, tickets_of_different_states_cannot_be_mixed, 0, PARTIES);
    tcase_add_loop_test(tests, a_clusters_iv_gives_each_byte_of_keystream_once_and_one_tag, 0, 6);
    tcase_add_loop_test(tests, a_fixed_wrapped_key_is_never_unwrapped_and_wrapped_data_is_no_key, 0,
                        2);
    tcase_add_test(tests, copies_of_a_request_that_differ_in_cost_never_meet_in_a_batch);
    tcase_add_loop_test(tests, no_header_stops_a_daemon_or_puts_it_out_of_step, 0, 4);
}
