/* The ledger with etcd as its sequencer, one story each. */
#include "tests/ledger/memory_etcd.h"
#include "tests/ledger/scene.h"

#define LAST_THREE 0xeU
#define NOTICED_MS 10000 /* by which every host knows that etcd is away */

static void move_to_etcd(unsigned hosts)
{
    scene_found(hosts);
    consent_to_etcd(hosts);
    ck_assert_int_eq(host_status(0).standing.sequencing.kind, SEQUENCER_ETCD);
}

static uint64_t height(unsigned host)
{
    return host_status(host).standing.height;
}

static unsigned last_offerer(unsigned host)
{
    struct ledger_offerers offerers = host_status(host).offerers;

    ck_assert_uint_gt(offerers.count, 0);
    return offerers.hosts[0];
}

START_TEST(changes_go_on_without_any_one_host)
{
    move_to_etcd(FOUR);
    FOR_EACH_HOST (host, FOUR) {
        host_stop(host);
        write_row(FOUR & ~host_bit(host), host, "made");
        host_start(host);
        world_run(1000);
        ck_assert(has_row(host, host, "made"));
    }
    assert_alike(FOUR);
}
END_TEST

START_TEST(hosts_outside_the_trio_vote_at_once)
{
    move_to_etcd(ALL_HOSTS);
    write_row(THREE, 1, "one");
    assert_alike(ALL_HOSTS);
    ck_assert(hosts_have(THREE, last_offerer(0)));
}
END_TEST

START_TEST(there_is_no_consent_to_etcd_before_there_is_a_key_for_it)
{
    scene_begin(FOUR);
    hosts_start(FOUR);
    world_run(1000);

    struct sequencing sequencing = etcd_sequencing(0);
    ck_assert(host_status(0).standing.founded);
    ck_assert_int_eq(ledger_consent(world.host[0].ledger, &sequencing), SYMPHONY_E_UNAVAILABLE);
}
END_TEST

START_TEST(etcd_is_shown_nothing_of_a_block)
{
    static const char name[] = "the name of a key";

    move_to_etcd(FOUR);
    write_row(THREE, 1, name);

    struct span offered = buffer_span(&memory_etcd.offered);
    ck_assert_uint_gt(offered.length, scene.change.body.length);
    ck_assert(!memmem(offered.bytes, offered.length, name, strlen(name)));
}
END_TEST

/* All else that goes into it stands in etcd's keys. */
START_TEST(the_key_of_envelopes_depends_on_the_generation)
{
    move_to_etcd(FOUR);

    struct ledger_position at = next_position(0);
    struct buffer before = {0};
    ck_ok(buffer_set(&before, forge_envelope(0, 0, &at, span_of_text("a block"))));
    ck_assert(span_equal(buffer_span(&before), forge_envelope(0, 0, &at, span_of_text("a block"))));
    new_generation(THREE);
    ck_assert(
        !span_equal(buffer_span(&before), forge_envelope(0, 0, &at, span_of_text("a block"))));
    write_row(THREE, 1, "one");
    buffer_free(&before);
}
END_TEST

/* The entry in it is sound, so that it applies if the envelope does. */
static void plant(unsigned signer, unsigned named, uint64_t heights_later)
{
    struct ledger_position at = next_position(signer), sealed_for = at;

    sealed_for.height += heights_later;
    memory_etcd_set(&at, forge_envelope(signer, named, &sealed_for,
                                        forge_block_of(sign_write(THREE, 1, "planted"))));
    world_run(2000);
    ck_assert_uint_eq(height(0), at.height);
    assert_alike(FOUR);
}

START_TEST(a_block_counts_only_with_its_offerers_signature)
{
    move_to_etcd(FOUR);
    plant(3, 1, 0);
    ck_assert(!has_row(0, 1, "planted"));
    ck_assert_uint_eq(last_offerer(0), MAX_HOSTS);
    plant(3, 3, 0);
    ck_assert(has_row(0, 1, "planted"));
    ck_assert_uint_eq(last_offerer(0), 3);
}
END_TEST

START_TEST(an_envelope_for_another_height_counts_as_empty)
{
    move_to_etcd(FOUR);
    plant(3, 3, 1);
    ck_assert(!has_row(0, 1, "planted"));
    ck_assert_uint_eq(last_offerer(0), MAX_HOSTS);
    write_row(THREE, 1, "one");
}
END_TEST

START_TEST(one_hosts_vote_is_not_etcds_choice)
{
    move_to_etcd(FOUR);
    scene.muted = host_bit(3);

    struct span block = forge_block_of(sign_write(THREE, 1, "jumps the queue"));
    struct checkpoint vote = forge_vote(3, 0, block);
    forge_block(3, 0, &vote, block);
    world_run(A_MOMENT);
    ck_assert_uint_eq(world.host[0].ledger->pledges.vote.signatures.hosts, 0);
    ck_assert(!has_row(0, 1, "jumps the queue"));
    write_row(THREE, 2, "two");
}
END_TEST

START_TEST(a_host_that_cannot_reach_etcd_still_votes)
{
    move_to_etcd(FOUR);
    host_stop(0);
    memory_etcd.cut = host_bit(1);
    sign_write(LAST_THREE, 1, "one");
    submit(LAST_THREE);
    world_run(1000);
    ck_assert(has_row(1, 1, "one"));
    world_run(NOTICED_MS);
    assert_obstacle(1, REASON_ETCD, "does not answer: start it");
    assert_obstacle(2, REASON_NONE, "");
}
END_TEST

START_TEST(a_short_outage_of_etcd_refuses_no_change)
{
    move_to_etcd(FOUR);
    memory_etcd.cut = FOUR;
    sign_write(THREE, 1, "one");

    const struct told *told = submit(THREE);
    world_run(1500);
    assert_obstacle(0, REASON_NONE, "");
    memory_etcd.cut = 0;
    world_run(1500);
    ck_assert_int_eq(told->fate, FATE_APPLIED);
}
END_TEST

START_TEST(a_longer_outage_is_a_pause_before_it_is_a_stop)
{
    move_to_etcd(FOUR);
    memory_etcd.cut = FOUR;
    world_run(NOTICED_MS / 2 + 1000);
    assert_obstacle(0, REASON_ETCD_PAUSED, "does not answer");
    world_run(NOTICED_MS / 2);
    assert_obstacle(0, REASON_ETCD, "does not answer");
}
END_TEST

START_TEST(an_offer_lapses_when_its_caller_has_given_up)
{
    struct ledger_verdict verdict;

    move_to_etcd(FOUR);
    memory_etcd.cut = FOUR;
    sign_write(THREE, 1, "one");
    submit(host_bit(0));
    world_run(NOTICED_MS);
    ledger_give_up(world.host[0].ledger, scene.tag, &verdict);
    ck_assert_int_eq(verdict.reason, REASON_ETCD);
    world_run(NOTICED_MS);
    memory_etcd.cut = 0;
    world_run(NOTICED_MS);
    ck_assert(!has_row(0, 1, "one"));
    assert_obstacle(0, REASON_NONE, "");
}
END_TEST

START_TEST(an_offer_that_timed_out_but_was_put_applies_once)
{
    move_to_etcd(FOUR);

    uint64_t before = height(0);
    memory_etcd.unanswered = 100;
    sign_write(THREE, 1, "one");

    const struct told *told = submit(THREE);
    world_run(2000);
    ck_assert(memory_etcd.count == 1 && told->fate == FATE_UNKNOWN);
    memory_etcd.unanswered = 0;
    world_run(3000);
    ck_assert(told->fate == FATE_APPLIED && !told->repeated);
    ck_assert_uint_eq(height(0), before + 1);
}
END_TEST

START_TEST(a_choice_that_etcd_has_forgotten_is_put_back)
{
    move_to_etcd(FOUR);
    memory_etcd.cut = LAST_THREE;
    sign_write(THREE, 1, "one");

    const struct told *told = submit(host_bit(0));
    ck_assert(memory_etcd.count == 1 && told->fate == FATE_UNKNOWN);
    memory_etcd_roll_back(0);
    memory_etcd.cut = 0;
    world_run(3000);
    ck_assert_int_eq(told->fate, FATE_APPLIED);
}
END_TEST

/* Its own offer wins there, so it votes for a block that no quorum will have. */
START_TEST(a_host_that_offers_at_a_deleted_height_catches_up)
{
    move_to_etcd(FOUR);
    FOR_EACH_HOST (host, THREE)
        link_cut(3, host, true);
    memory_etcd.cut = host_bit(3);
    for (unsigned row = 0; row < LEDGER_KEPT_VALUES + 4; row++)
        write_row(THREE, row, "made");
    ck_assert_uint_eq(memory_etcd.count, LEDGER_KEPT_VALUES + 1);
    memory_etcd.cut = 0;
    sign_write(THREE, 99, "late");

    const struct told *told = submit(host_bit(3));
    world_run(2000);
    ck_assert_uint_eq(world.host[3].ledger->pledges.vote.signatures.hosts, host_bit(3));
    FOR_EACH_HOST (host, THREE)
        link_cut(3, host, false);
    world_run(3000);
    ck_assert(told->fate == FATE_APPLIED && has_row(3, 1, "made") && has_row(0, 99, "late"));
    assert_alike(FOUR);
    ck_assert_uint_eq(host_status(0).cheaters, 0);
}
END_TEST

START_TEST(an_etcd_that_splits_the_votes_stops_changes_until_a_new_term)
{
    move_to_etcd(FOUR);
    write_row(THREE, 1, "kept");
    memory_etcd.lies = 100;
    memory_etcd.kinds_of_lie = 1U << LIE_YOU_WON;
    FOR_EACH_HOST (host, FOUR) {
        sign_write(host < PARTIES ? THREE : LAST_THREE, 2 + host, "torn");
        ck_ok(change_submit(&scene.change, host, scene.tag));
    }
    world_run(NOTICED_MS);
    FOR_EACH_HOST (host, FOUR) {
        assert_obstacle(host, REASON_SPLIT, "mpcctl sequencer --etcd");
        ck_assert(host_status(host).standing.may_serve && !host_status(host).cheaters);
        ck_assert(has_row(host, 1, "kept") && !has_row(host, 2 + host, "torn"));
    }
    memory_etcd.lies = 0;
    consent_to_etcd(THREE);
    write_row(THREE, 2, "two");
    assert_alike(FOUR);
}
END_TEST

START_TEST(a_host_that_fills_etcd_is_shown_and_keeps_nobody_busy)
{
    move_to_etcd(FOUR);

    struct ledger_position at = next_position(3);
    for (uint64_t last = at.height + 500; at.height < last; at.height++)
        memory_etcd_set(&at, forge_envelope(3, 3, &at, span_of_text("no block")));
    sign_write(THREE, 1, "one");

    const struct told *told = submit(THREE);
    world_run(3000);
    ck_assert_int_eq(told->fate, FATE_UNKNOWN);
    ck_assert_uint_lt(height(0), 40);
    assert_obstacle(0, REASON_ETCD, "party 3 offered the latest: close its account");
    consent_to_etcd(THREE);
    assert_obstacle(0, REASON_NONE, "");
    write_row(THREE, 1, "one");
}
END_TEST

START_TEST(a_keeper_takes_over_from_an_etcd_that_is_gone)
{
    move_to_etcd(FOUR);
    write_row(THREE, 1, "one");
    memory_etcd.cut = FOUR;
    world_run(NOTICED_MS);
    assert_obstacle(0, REASON_ETCD, "mpcctl sequencer --keeper N");
    consent(THREE, 1);
    write_row(THREE, 2, "two");

    size_t errands = memory_etcd.errands;
    world_run(NOTICED_MS);
    ck_assert_uint_eq(memory_etcd.errands, errands);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, changes_go_on_without_any_one_host);
    tcase_add_test(tests, hosts_outside_the_trio_vote_at_once);
    tcase_add_test(tests, there_is_no_consent_to_etcd_before_there_is_a_key_for_it);
    tcase_add_test(tests, etcd_is_shown_nothing_of_a_block);
    tcase_add_test(tests, the_key_of_envelopes_depends_on_the_generation);
    tcase_add_test(tests, a_block_counts_only_with_its_offerers_signature);
    tcase_add_test(tests, an_envelope_for_another_height_counts_as_empty);
    tcase_add_test(tests, one_hosts_vote_is_not_etcds_choice);
    tcase_add_test(tests, a_host_that_cannot_reach_etcd_still_votes);
    tcase_add_test(tests, a_short_outage_of_etcd_refuses_no_change);
    tcase_add_test(tests, a_longer_outage_is_a_pause_before_it_is_a_stop);
    tcase_add_test(tests, an_offer_lapses_when_its_caller_has_given_up);
    tcase_add_test(tests, an_offer_that_timed_out_but_was_put_applies_once);
    tcase_add_test(tests, a_choice_that_etcd_has_forgotten_is_put_back);
    tcase_add_test(tests, a_host_that_offers_at_a_deleted_height_catches_up);
    tcase_add_test(tests, an_etcd_that_splits_the_votes_stops_changes_until_a_new_term);
    tcase_add_test(tests, a_host_that_fills_etcd_is_shown_and_keeps_nobody_busy);
    tcase_add_test(tests, a_keeper_takes_over_from_an_etcd_that_is_gone);
}
