/* Changes of members, refoundings of any size, and the keeper's handover. */
#include "tests/ledger/machines.h"
#include "tests/ledger/scene.h"

#define FIVE 0x1fU

static struct ledger_standing standing_of(unsigned host)
{
    return host_status(host).standing;
}

static struct pledges *pledges_of(unsigned host)
{
    return &world.host[host].ledger->pledges;
}

static void arrive(unsigned newcomer, unsigned members)
{
    machine_add(newcomer);
    configure(host_bit(newcomer), members);
    host_start(newcomer);
}

static void agree(unsigned operators, unsigned members)
{
    FOR_EACH_HOST (host, operators)
        ck_ok(want_members(host, members));
    world_run(1000);
}

static void refound(unsigned operators, unsigned members)
{
    FOR_EACH_HOST (host, operators)
        ck_ok(want_refounding(host, members));
    world_run(1000);
}

static void found_with_a_row(unsigned hosts)
{
    scene_found(hosts);
    write_row(THREE, 1, "kept");
}

static void refresh(unsigned trio)
{
    new_generation(trio);
    write_row(trio, 1, "kept");
}

/* ---- Adding ---- */

START_TEST(a_host_is_added_only_when_every_operator_has_consented)
{
    found_with_a_row(FOUR);
    arrive(4, FIVE);
    agree(THREE, FIVE);

    /* A quorum has consented, and one of them claims that all have. */
    struct news news = forge_flattery(2, 1);
    news.pledges.warrant = news.pledges.consent;
    forge_signatures(&news.pledges.warrant.signatures, 2, FOUR);
    forge_news(2, 1, &news);
    world_run(10000);
    ck_assert(host_status(1).consenting == THREE && pledges_of(1)->promised == 1);
    ck_assert(!standing_of(4).founded);
    write_row(THREE, 2, "a consent stops nothing");
    agree(0x8, FIVE);
    new_generation(THREE);
    write_row(THREE, 2, "");
    write_row(THREE, 1, "kept");
    assert_alike(FIVE);
    ck_assert(standing_of(4).members.hosts == FIVE && has_row(4, 1, "kept"));
}
END_TEST

START_TEST(an_added_host_gets_only_new_seeds_and_serves_after_the_refresh)
{
    found_with_a_row(THREE);
    arrive(3, FOUR);
    agree(THREE, FOUR);
    forge_want_seeds(3, 0, scene.drawn.name);
    world_run(1000);
    ck_assert(standing_of(3).founded && !standing_of(3).may_serve && standing_of(0).may_serve);
    ck_assert(standing_of(0).generation_due && standing_of(0).seeded == THREE);
    ck_assert_uint_eq(scene.seeds_to[3].length, 0);

    new_generation(THREE);
    ck_assert(!standing_of(3).may_serve && standing_of(0).old_rows == 1);
    ck_fails(want_members(0, THREE), SYMPHONY_E_UNAVAILABLE, "refresh");
    write_row(THREE, 1, "kept");
    ck_assert(standing_of(3).may_serve && !standing_of(0).refresh_due);
    host_stop(1);
    write_row(0xd, 2, "with the newcomer");
}
END_TEST

/* ---- Removing and replacing ---- */

START_TEST(a_removed_keeper_is_told_and_the_lowest_member_follows_it)
{
    found_with_a_row(FOUR);
    agree(0xe, 0xe);
    ck_assert(standing_of(2).members.hosts == 0xe && standing_of(2).keeper == 1);
    ck_assert(standing_of(0).dismissed && !standing_of(0).may_serve && !world.host[0].linked);
    assert_obstacle(0, REASON_NOT_FOUNDED, "out of the cluster");
    machine_remove(0);
    refresh(0xe);
    ck_assert(!standing_of(2).refresh_due);
}
END_TEST

START_TEST(a_replacement_gets_the_seeds_of_its_predecessor)
{
    found_with_a_row(FOUR);

    /* An entry that the old host signed is too late, and gets nobody blamed. */
    sign_write(0xe, 2, "too late");
    arrive(3, FOUR);
    agree(THREE, FOUR);
    ck_assert(standing_of(3).may_serve && holds_seeds(3, &scene.drawn, SEEDS_TABLE));
    ck_assert(!was_sent_seed(3, SEEDS_TABLE, 3));
    ck_assert_int_eq(submit(0x2)->reason, REASON_OLD_TERM);
    write_row(0xe, 2, "with the replacement");
}
END_TEST

/* Hosts 0 and 1 have signed a start without host 3, and host 2 keeps its signature back. */
static void sign_without_host_3(void)
{
    found_with_a_row(FOUR);
    FOR_EACH_HOST (host, THREE)
        ck_ok(want_members(host, THREE));
    world_run(A_MOMENT);
    scene.muted = 0x4;
    world_run(1000);
    ck_assert(standing_of(0).term == 1 && pledges_of(0)->promised == 2);
}

START_TEST(a_host_that_was_left_out_of_a_start_is_gone_for_good)
{
    sign_without_host_3();
    restart(0);
    ck_assert_uint_eq(standing_of(0).linked.hosts, THREE);
    ck_fails(ledger_consent(world.host[0].ledger, &(struct sequencing){0}), SYMPHONY_E_USAGE,
             "cannot go back");

    /* Not even with a warrant of all the operators, from before they had consented to that. */
    arrive(4, FIVE);

    struct news news = forge_flattery(2, 0);
    struct consent *warrant = &news.pledges.warrant;
    warrant->members = machines(FIVE);
    warrant->mandate++;
    ck_ok(consent_seal(warrant));
    FOR_EACH_HOST (host, FOUR)
        forge_signatures(&warrant->signatures, host, host_bit(host));
    news.pledges.proposal.signatures.hosts = 0;
    forge_news(2, 0, &news);
    world_run(20000);
    ck_assert_uint_eq(pledges_of(0)->warrant.members.hosts, FIVE);
    ck_assert_uint_eq(pledges_of(0)->proposal.charter.members.hosts, THREE);
}
END_TEST

START_TEST(a_cheater_that_completes_an_addition_late_stops_only_changes)
{
    found_with_a_row(FOUR);
    arrive(4, FIVE);
    FOR_EACH_HOST (host, FOUR)
        ck_ok(want_members(host, FIVE));
    world_run(A_MOMENT);
    scene.muted = 0x8;
    world_run(1000);

    /* The others remove it. Host 2 has not signed for that yet when it is shown the addition. */
    scene.barred[LEDGER_NEWS] = 0x4;
    agree(THREE, THREE);
    world_run(SLOW_TICK_MS);
    ck_assert(pledges_of(0)->gone == 0x8 && !pledges_of(2)->gone);
    scene.muted = 0x3;
    scene.barred[LEDGER_NEWS] = 0;
    world_run(2 * SLOW_TICK_MS);
    scene.muted = 0;
    world_run(20000);
    FOR_EACH_HOST (host, THREE)
        ck_assert(standing_of(host).members.hosts == FIVE && standing_of(host).may_serve);
    machine_remove(3);
    machine_remove(4);
    refound(THREE, THREE);
    refresh(THREE);
}
END_TEST

START_TEST(a_link_counts_only_with_the_identity_of_the_member)
{
    found_with_a_row(FOUR);

    struct members before = machines(FOUR);
    arrive(3, FOUR);
    agree(THREE, FOUR);
    ledger_link(world.host[0].ledger, 3, before.identities[3]);
    ck_assert_uint_eq(linked_peers(world.host[0].ledger), 0x6);
}
END_TEST

START_TEST(a_host_that_slept_through_the_start_catches_up_with_later_terms)
{
    sign_without_host_3();
    ck_assert_uint_eq(standing_of(2).term, 2);
    scene.muted = 0;
    world_run(2 * SLOW_TICK_MS);
    machine_remove(3);
    assert_alike(THREE);
    refresh(THREE);

    /* Host 0 signs for a fourth member, and is down before it has heard the others. */
    arrive(5, 0x27);
    FOR_EACH_HOST (host, THREE)
        ck_ok(want_members(host, 0x27));
    world_run(A_MOMENT);
    scene.barred[LEDGER_NEWS] = 0x1;
    world_run(1000);
    host_stop(0);
    scene.barred[LEDGER_NEWS] = 0;
    consent(0x26, 1);
    configure(0x1, THREE);
    restart(0);
    world_run(1000);
    ck_assert_uint_eq(standing_of(0).term, standing_of(1).members_since + 1);
    refresh(THREE);
    assert_alike(0x27);
}
END_TEST

START_TEST(the_starts_lead_from_the_first_members_to_the_last)
{
    struct buffer starts = {0};
    struct start start;

    found_with_a_row(THREE);

    struct members members = machines(THREE);
    arrive(3, FOUR);
    agree(THREE, FOUR);
    refresh(THREE);
    consent(FOUR, 2);
    arrive(0, FOUR);
    agree(0xe, FOUR);
    ck_ok(ledger_changes_of_members(world.host[0].ledger, &starts));

    struct reader reader = reader_of(buffer_span(&starts));
    for (unsigned step = 0; step < 2; step++) {
        get_start(&reader, &start);
        ck_assert(start_follows(&members, &start));
        ck_assert_str_eq(start.whereabouts.text, "newcomer.example:7000");
        ck_assert(!start_follows(&start.charter.members, &start));

        /* A quorum is not enough, and neither is the newcomer in place of one who stays. */
        struct start less = start;
        less.signatures.hosts &= ~0x2U;
        forge_signatures(&less.signatures, step ? 0 : 3, start.newcomers);
        ck_assert(!start_follows(&members, &less));
        members = start.charter.members;
    }

    struct members last = machines(FOUR);
    ck_assert(reader_done(&reader) && !members_differ(&members, &last));
    buffer_free(&starts);
}
END_TEST

START_TEST(a_consent_that_makes_no_sense_is_refused)
{
    found_with_a_row(FOUR);
    machine_add(4);
    ck_fails(want_members(0, FOUR), SYMPHONY_E_USAGE, "changes none");
    ck_fails(want_members(0, 0x17), SYMPHONY_E_USAGE, "changes parties 3 and 4");
    ck_fails(want_members(0, 0xe), SYMPHONY_E_USAGE, "would be left out");
    ck_fails(want_refounding(0, FIVE), SYMPHONY_E_USAGE, "party 4 would have no seeds");
    machine_remove(4);
    agree(THREE, THREE);

    /* The removed host would learn the one old seed that it lacks, under another number. */
    struct signer removed = world.host[3].settings.signer;
    machine_remove(3);
    world.host[2].settings.signer = removed;
    ck_fails(want_refounding(0, THREE), SYMPHONY_E_USAGE, "is or was another member's");
    machine_add(2);
    ck_fails(want_members(0, THREE), SYMPHONY_E_USAGE, "refound");
    ck_fails(want_members(0, 0x3), SYMPHONY_E_USAGE, "needs three hosts");
    machine_add(1);
    ck_fails(want_refounding(0, THREE), SYMPHONY_E_USAGE, "one host alone");
}
END_TEST

/* ---- Refounding ---- */

START_TEST(two_survivors_of_five_refound_with_two_newcomers)
{
    found_with_a_row(FIVE);

    struct ledger_standing before = standing_of(1);
    machine_remove(4);
    machine_add(0);
    arrive(2, FOUR);
    configure(0x1, FOUR);
    host_start(0);
    refound(0x2, FOUR);
    ck_assert(!standing_of(1).may_serve && !pledges_of(1)->retired);
    assert_obstacle(1, REASON_NOT_FOUNDED, "waits for party 3");
    restart(1);
    refound(0x8, FOUR);
    assert_alike(FOUR);
    ck_assert(!id_equal(before.cluster, standing_of(0).cluster) && standing_of(0).keeper == 1);
    ck_assert(has_row(0, 1, "kept") && holds_seeds(2, &scene.drawn, SEEDS_TABLE));
    refresh(THREE);
}
END_TEST

START_TEST(a_survivor_signs_only_the_table_that_its_operator_confirmed)
{
    found_with_a_row(FOUR);
    host_stop(3);
    write_row(THREE, 2, "newer");
    machine_remove(0);
    arrive(1, 0xe);
    host_start(3);
    refound(0xc, 0xe);
    ck_assert(has_row(3, 2, "newer") && !pledges_of(3)->retired);
    assert_obstacle(3, REASON_NOT_FOUNDED, "newer table");
    refound(0x8, 0xe);
    assert_alike(0xe);
    write_row(0xe, 3, "goes on");
}
END_TEST

START_TEST(a_refounding_with_the_same_members_needs_them_all)
{
    found_with_a_row(FOUR);
    refound(THREE, FOUR);
    ck_assert(!pledges_of(0)->retired);
    refound(0x8, FOUR);
    ck_assert_uint_eq(standing_of(0).members_since, 2);
    refresh(THREE);
}
END_TEST

START_TEST(an_old_configuration_does_not_bring_a_replaced_host_back)
{
    found_with_a_row(THREE);

    struct members before = machines(THREE);
    arrive(2, THREE);
    host_accept(0, 2);
    host_accept(1, 2);
    world_run(1000);
    refresh(THREE);
    world.host[0].settings.configured = before;
    restart(0);

    struct members linked = standing_of(0).linked, now = machines(THREE);
    ck_assert(!members_differ(&linked, &now) && standing_of(0).may_serve);
}
END_TEST

/* Host 2 says that it has this nonce, and keeps its signature back. */
static void claim_nonce(unsigned hosts, uint8_t nonce)
{
    FOR_EACH_HOST (host, hosts) {
        struct news news = forge_flattery(2, host);

        if (nonce)
            memset(news.pledges.nonce, nonce, ID_BYTES);
        news.pledges.proposal.signatures.hosts = 0;
        forge_news(2, host, &news);
    }
    world_run(A_MOMENT);
}

START_TEST(a_host_that_is_left_on_an_unused_refounding_joins_the_others)
{
    found_with_a_row(FOUR);
    scene.muted = 0x4;
    refound(FOUR, FOUR);
    claim_nonce(0xb, 0);
    claim_nonce(0xb, 1);

    /* All have signed two starts. Host 2 completes the second for host 0 alone. */
    struct news news = forge_flattery(2, 0);
    scene.muted = 0x5;
    forge_news(2, 0, &news);
    world_run(A_MOMENT);
    scene.muted = 0x1;
    scene.barred[LEDGER_NEWS] = 0x1;
    world_run(2 * SLOW_TICK_MS);
    ck_assert(standing_of(0).term == 2 && standing_of(1).term == 2);
    ck_assert(!id_equal(standing_of(0).cluster, standing_of(1).cluster));

    consent(0xe, 1);
    write_row(0xe, 2, "without host 0");
    scene.muted = scene.barred[LEDGER_NEWS] = 0;
    world_run(2 * SLOW_TICK_MS);
    assert_alike(FOUR);
    ck_assert(standing_of(0).may_serve);
}
END_TEST

/* ---- The keeper's handover ---- */

static void drain(unsigned host)
{
    ck_ok(ledger_drain(world.host[host].ledger));
    host_wake(host);
    world_run(1000);
}

START_TEST(a_keeper_that_drains_hands_over_and_spoils_no_consent)
{
    found_with_a_row(_i == 0 ? THREE : FOUR);
    arrive(4, world.hosts | 0x10);
    agree(0x3, world.hosts);
    drain(1);
    ck_assert_uint_eq(standing_of(2).term, 1);
    drain(0);
    ck_assert_uint_eq(standing_of(2).keeper, (unsigned)_i);
    agree(world.hosts & 0xc, world.hosts);
    ck_assert(standing_of(4).founded && standing_of(4).keeper == (unsigned)_i);
}
END_TEST

START_TEST(only_the_keeper_hands_over_and_only_once)
{
    found_with_a_row(FOUR);
    ck_ok(ledger_drain(world.host[0].ledger));

    struct consent notice = pledges_of(0)->warrant;
    host_wake(0);
    world_run(1000);
    for (unsigned cheater = 0; cheater <= 3; cheater += 3) {
        struct news news = forge_flattery(cheater, 2);

        notice.basis = cheater == 0 ? 1 : 2;
        ck_ok(consent_seal(&notice));
        forge_signatures(&notice.signatures, cheater, host_bit(cheater));
        if (cheater == 0)
            forge_signatures(&notice.signatures, 1, 0x2); /* as if it had been the keeper then */
        news.pledges.warrant = notice;
        forge_news(cheater, 2, &news);
        world_run(1000);
        ck_assert(pledges_of(2)->promised == 2 && standing_of(2).keeper == 1);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_host_is_added_only_when_every_operator_has_consented);
    tcase_add_test(tests, an_added_host_gets_only_new_seeds_and_serves_after_the_refresh);
    tcase_add_test(tests, a_removed_keeper_is_told_and_the_lowest_member_follows_it);
    tcase_add_test(tests, a_replacement_gets_the_seeds_of_its_predecessor);
    tcase_add_test(tests, a_host_that_was_left_out_of_a_start_is_gone_for_good);
    tcase_add_test(tests, a_cheater_that_completes_an_addition_late_stops_only_changes);
    tcase_add_test(tests, a_link_counts_only_with_the_identity_of_the_member);
    tcase_add_test(tests, a_host_that_slept_through_the_start_catches_up_with_later_terms);
    tcase_add_test(tests, the_starts_lead_from_the_first_members_to_the_last);
    tcase_add_test(tests, a_consent_that_makes_no_sense_is_refused);
    tcase_add_test(tests, two_survivors_of_five_refound_with_two_newcomers);
    tcase_add_test(tests, a_survivor_signs_only_the_table_that_its_operator_confirmed);
    tcase_add_test(tests, a_refounding_with_the_same_members_needs_them_all);
    tcase_add_test(tests, an_old_configuration_does_not_bring_a_replaced_host_back);
    tcase_add_test(tests, a_host_that_is_left_on_an_unused_refounding_joins_the_others);
    tcase_add_loop_test(tests, a_keeper_that_drains_hands_over_and_spoils_no_consent, 0, 2);
    tcase_add_test(tests, only_the_keeper_hands_over_and_only_once);
}
