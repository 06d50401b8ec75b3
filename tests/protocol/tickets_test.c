/* The rules about tickets, on four hosts. tests/mutants/trios.cmake takes each out in turn. */
#include "mpcd/access/tickets.h"
#include "proto/token.h"
#include "tests/support/block.h"
#include "tests/support/oracle.h"

#define ALL_OF_FOUR 0xfU
#define WITHOUT(host) (ALL_OF_FOUR & ~host_bit(host))

static struct rig *rig;
static struct object key;
static struct buffer held;

static void hold(struct span ticket)
{
    ck_ok(buffer_set(&held, ticket));
    rig->shown.keys[0] = buffer_span(&held);
}

static void make_a_temporary_key(void)
{
    rig = rig_of(4);

    struct errand *errand = import_known(rig, "k", SYMPHONY_KEY_TEMPORARY);
    key = object_of(errand);
    hold(ticket_of(errand));
}

static struct errand *renew(const uint8_t id[ID_BYTES])
{
    struct buffer header = {0};

    put_u8(&header, OPERATION_RENEW);
    put_bytes(&header, id, ID_BYTES);
    return served(rig, ask(rig, &header, (struct span){0}, NULL));
}

static struct ticket ticket_in(struct span bytes)
{
    struct ticket ticket;

    ck_assert(ticket_read(bytes, &ticket));
    return ticket;
}

START_TEST(a_temporary_key_serves_in_every_trio_and_only_its_own_process)
{
    FOR_EACH_TRIO (hosts, ALL_OF_FOUR) {
        rig_seat(rig, hosts);
        assert_serves(rig, &key);
    }
    rig->client = 2;
    assert_refused(encrypt_block(rig, &key), SYMPHONY_E_NO_KEY);
}
END_TEST

static struct errand *absorb(enum piece_kind kind, const struct errand *stream)
{
    struct compute_header header = header_for(&key, SYMPHONY_AES_CMAC, SYMPHONY_MAC);

    return ask_compute(rig, &header, (struct piece){kind, BLOCK_BYTES},
                       (struct span){KNOWN_BLOCK, BLOCK_BYTES}, stream);
}

START_TEST(a_stream_goes_from_trio_to_trio)
{
    uint8_t message[4][BLOCK_BYTES], tag[BLOCK_BYTES];
    struct errand step;

    FOR_EACH_HOST (absent, ALL_OF_FOUR) {
        memcpy(message[absent], KNOWN_BLOCK, BLOCK_BYTES);
        rig_seat(rig, WITHOUT(absent));
        step = errand_keep(
            served(rig, absorb(absent < 3 ? PIECE_MORE : PIECE_LAST, absent > 0 ? &step : NULL)));
    }
    oracle_tag(mechanism_find(SYMPHONY_AES_CMAC), (struct span){KNOWN_KEY, BLOCK_BYTES},
               (struct span){message[0], sizeof message}, tag);
    ck_assert(span_equal(output_of(&step), (struct span){tag, sizeof tag}));
}
END_TEST

START_TEST(two_states_of_a_batch_never_share_a_nonce)
{
    struct errand *first = absorb(PIECE_MORE, NULL),
                  *second = served(rig, absorb(PIECE_MORE, NULL));

    ck_assert(!span_equal(ticket_in(reply_of(first, 0).ticket).body.masked,
                          ticket_in(reply_of(second, 0).ticket).body.masked));
}
END_TEST

START_TEST(no_host_is_sent_its_own_tag)
{
    struct ticket whole = ticket_in(buffer_span(&held));
    const struct errand *errand = encrypt_block(rig, &key);

    ck_assert_uint_eq(whole.tagged, ALL_OF_FOUR);
    for (unsigned party = 0; party < PARTIES; party++) {
        struct span body = buffer_span(&errand->bodies[party]);

        FOR_EACH_HOST (host, ALL_OF_FOUR)
            ck_assert((host == party) ==
                      !memmem(body.bytes, body.length, whole.tags[host], TICKET_TAG_BYTES));
    }
}
END_TEST

/* The forger shifts the key, and makes all tags anew but its own. It may be outside the trio. */
START_TEST(a_ticket_that_one_host_has_forged_is_refused)
{
    unsigned forger = (unsigned)_i;
    struct ticket genuine = ticket_in(buffer_span(&held));
    struct buffer view = {0}, whole = {0};
    uint8_t binding[DIGEST_BYTES];
    struct seeds seeds;

    *(uint8_t *)genuine.body.masked.bytes ^= 1;
    ck_ok(table_seeds(rig->hosts[forger].table, NULL, SEEDS_LEASES, &seeds));
    lease_binding((struct lease_id){{rig->client}}, binding);
    ticket_issue(&view, &seeds, binding, genuine.body);

    struct ticket forged = ticket_in(buffer_span(&view));
    memcpy(forged.tags[forger], genuine.tags[forger], TICKET_TAG_BYTES);
    put_ticket(&whole, &forged, _i % 2 ? ALL_OF_FOUR : forged.tagged);
    hold(buffer_span(&whole));

    const struct errand *errand = encrypt_block(rig, &key);
    for (unsigned party = 0; party < PARTIES; party++)
        ck_assert_int_eq(reply_of(errand, party).status,
                         party == forger ? SYMPHONY_E_MISMATCH : SYMPHONY_E_NO_KEY);
}
END_TEST

/* Each byte of one party's view is changed in turn: its body, and its tags. */
START_TEST(the_client_notices_a_view_that_differs)
{
    const struct errand *errand = renew(key.id);
    struct span views[PARTIES];
    struct buffer whole = {0};

    for (unsigned party = 0; party < PARTIES; party++)
        views[party] = reply_of(errand, party).ticket;
    for (uint8_t *byte = (uint8_t *)views[_i].bytes; byte < views[_i].bytes + views[_i].length;
         byte++) {
        *byte ^= 1;
        ck_assert_int_eq(ticket_join(errand->trio, views, &whole), SYMPHONY_E_CHEATED);
        *byte ^= 1;
    }
    ck_ok(ticket_join(errand->trio, views, &whole));
}
END_TEST

/* Both are genuine tickets of one key, and so two sharings of it. */
START_TEST(parties_that_are_shown_different_tickets_refuse_without_an_alarm)
{
    struct errand before = errand_keep(encrypt_block(rig, &key));

    hold(ticket_of(renew(key.id)));

    struct errand *after = encrypt_block(rig, &key);
    struct request_view views[2];
    ck_assert(request_read(buffer_span(&before.bodies[1]), PROTOCOL_VERSION, 1, &views[0]) &&
              request_read(buffer_span(&after->bodies[1]), PROTOCOL_VERSION, 1, &views[1]));
    memcpy((uint8_t *)views[1].shown.keys[0].bytes, views[0].shown.keys[0].bytes,
           views[0].shown.keys[0].length);
    rig->count = 1;
    assert_refused(served(rig, after), SYMPHONY_E_MISMATCH);
    assert_no_alarms(rig);
}
END_TEST

START_TEST(a_ticket_outlasts_a_refresh_and_is_renewed_under_the_new_seeds)
{
    uint8_t old[DIGEST_BYTES];

    memcpy(old, ticket_in(buffer_span(&held)).body.generation, sizeof old);
    output_of(served(rig, ask_refresh(rig)));
    assert_serves(rig, &key);
    hold(ticket_of(renew(key.id)));
    ck_assert_mem_ne(ticket_in(buffer_span(&held)).body.generation, old, sizeof old);
    rig_seat(rig, WITHOUT(0));
    assert_serves(rig, &key);
}
END_TEST

START_TEST(a_login_serves_in_every_trio_until_its_pin_is_changed)
{
    static const uint8_t login[ID_BYTES], pin[PADDED_PIN_BYTES];
    struct buffer ticket = {0}, header = {0};

    assert_refused(renew(login), SYMPHONY_E_LOGIN);
    ck_ok(buffer_set(&ticket, ticket_of(served(rig, ask_new_token(rig, pin)))));
    rig->shown.login = buffer_span(&ticket);
    FOR_EACH_TRIO (hosts, ALL_OF_FOUR) {
        rig_seat(rig, hosts);
        ticket_of(renew(login));
    }
    put_u8(&header, OPERATION_SET_PIN);
    put_text(&header, DEFAULT_TOKEN);
    put_u8(&header, SYMPHONY_OFFICER);
    put_bytes(&header, login, 1 + 4 + 4);
    ticket_of(served(rig, ask(rig, &header, (struct span){pin, sizeof pin}, NULL)));
    assert_refused(renew(login), SYMPHONY_E_LOGIN);
}
END_TEST

static uint64_t rounds_of_a_block(void)
{
    uint64_t before = rig->ring.players->run.rounds;

    assert_serves(rig, &key);
    return rig->ring.players->run.rounds - before;
}

/* Round keys that are not cached take rounds. */
START_TEST(what_is_cached_for_a_temporary_key_ends_with_its_process)
{
    struct lease_id process = {{rig->client}};

    rounds_of_a_block();

    uint64_t cached = rounds_of_a_block();
    for (unsigned host = 0; host < PARTIES; host++) {
        lease_disconnect(rig->hosts[host].leases, process, 0);
        leases_expire(rig->hosts[host].leases, LEASE_GRACE_MS);
        ck_ok(lease_connect(rig->hosts[host].leases, process));
    }
    ck_assert_uint_gt(rounds_of_a_block(), cached + 5);
}
END_TEST

START_TEST(the_ticket_of_a_key_is_no_login)
{
    rig->shown.login = rig->shown.keys[0];
    assert_refused(renew((const uint8_t[ID_BYTES]){0}), SYMPHONY_E_LOGIN);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, make_a_temporary_key, NULL);
    tcase_add_test(tests, a_temporary_key_serves_in_every_trio_and_only_its_own_process);
    tcase_add_test(tests, a_stream_goes_from_trio_to_trio);
    tcase_add_test(tests, two_states_of_a_batch_never_share_a_nonce);
    tcase_add_test(tests, no_host_is_sent_its_own_tag);
    tcase_add_loop_test(tests, a_ticket_that_one_host_has_forged_is_refused, 0, 4);
    tcase_add_loop_test(tests, the_client_notices_a_view_that_differs, 0, PARTIES);
    tcase_add_test(tests, parties_that_are_shown_different_tickets_refuse_without_an_alarm);
    tcase_add_test(tests, a_ticket_outlasts_a_refresh_and_is_renewed_under_the_new_seeds);
    tcase_add_test(tests, a_login_serves_in_every_trio_until_its_pin_is_changed);
    tcase_add_test(tests, what_is_cached_for_a_temporary_key_ends_with_its_process);
    tcase_add_test(tests, the_ticket_of_a_key_is_no_login);
}
