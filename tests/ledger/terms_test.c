/* Terms, foundings and restores. */
#include "tests/ledger/backups.h"
#include "tests/ledger/scene.h"

static uint64_t term_of(unsigned host)
{
    return host_status(host).standing.term;
}

static uint64_t promise_of(unsigned host)
{
    return world.host[host].ledger->pledges.promised;
}

static void lose_disk(unsigned host)
{
    host_stop(host);
    memory_disk_wipe(&world.host[host].disk);
}

/* ---- Terms ---- */

START_TEST(a_quorum_of_operators_moves_the_keeper)
{
    scene_found(FOUR);
    host_stop(0);
    assert_obstacle(1, REASON_KEEPER_AWAY, "mpcctl sequencer --keeper");
    consent(0x6, 2);
    restart(1);
    ck_assert(term_of(1) == 1 && host_status(1).consenting == 0x6);
    consent(0x8, 2);
    ck_assert(term_of(1) == 2 && host_status(3).standing.keeper == 2);
    write_row(0xe, 1, "goes on");
    consent(0xe, 3);
    restart(0);
    assert_alike(FOUR);
    ck_assert_uint_eq(world.host[0].disk.counts[SHELF_STARTS], 3);
    ck_fails(ledger_consent(world.host[0].ledger, &(struct sequencing){.keeper = 4}),
             SYMPHONY_E_USAGE, "parties 0, 1, 2 and 3");
}
END_TEST

START_TEST(one_operator_cannot_move_the_keeper)
{
    scene_found(FOUR);
    consent(0x8, 3);

    struct news news = forge_flattery(3, 1);
    news.pledges.warrant = world.host[3].ledger->pledges.consent;
    forge_signatures(&news.pledges.warrant.signatures, 3, FOUR);
    news.pledges.promised++;
    forge_news(3, 1, &news);
    world_run(1000);
    ck_assert_uint_eq(promise_of(1), 1);
}
END_TEST

START_TEST(a_cheater_starts_one_term_a_minute_and_cannot_outrun_the_operators)
{
    scene_found(FOUR);
    consent(FOUR, 3);
    scene.muted = 0x8;
    consent(0x3, 0);
    for (unsigned second = 0; second < 50; second++) {
        struct news news = forge_flattery(3, 1);

        news.pledges.promised += 1000000;
        news.pledges.consent = (struct consent){0};
        forge_news(3, 1, &news);
        world_run(1000);
    }
    ck_assert(term_of(0) == 3 && promise_of(1) == 3 && host_status(0).standing.keeper == 3);
    consent(0x4, 0);
    ck_assert_uint_eq(host_status(1).standing.keeper, 0);
}
END_TEST

/* Hosts 1 and 2 have voted for a block, and then sign a start from the table before it. */
static struct checkpoint vote_and_then_promise(void)
{
    scene_found(FOUR);
    consent(0x6, 1);
    scene.muted = FOUR;

    struct span block = forge_block_of(sign_write(THREE, 1, "may be undone"));
    struct checkpoint vote = forge_vote(0, 1, block);
    struct news news = forge_flattery(0, 1);
    news.pledges.warrant = news.pledges.consent;
    forge_signatures(&news.pledges.warrant.signatures, 2, 0x4);
    FOR_EACH_HOST (host, 0x6) {
        forge_block(0, host, &vote, block);
        forge_news(0, host, &news);
    }
    world_run(1000);
    ck_assert(promise_of(1) == 2 && promise_of(2) == 2 && term_of(1) == 1);
    forge_signatures(&vote.signatures, 1, 0x2);
    forge_signatures(&vote.signatures, 2, 0x4);
    return vote;
}

START_TEST(a_host_that_has_signed_a_start_acknowledges_nothing_earlier)
{
    struct checkpoint complete = vote_and_then_promise();

    /* The keeper shows the block complete to all, and says that it has applied it too. */
    ck_ok(change_submit(&scene.change, 3, scene.tag));
    FOR_EACH_HOST (host, 0xe)
        forge_block(0, host, &complete, forge_block_of(&scene.change));
    world_run(10);

    struct news news = forge_flattery(0, 3);
    forge_news(0, 3, &news);
    FOR_EACH_HOST (host, 0x6) {
        news = (struct news){.ready = true,
                             .roster = world.host[host].ledger->roster,
                             .pledges = world.host[host].ledger->pledges};
        news.pledges.warrant = news.pledges.consent = (struct consent){0};
        forge_news(host, 3, &news);
    }
    world_run(10);
    ck_assert(has_row(1, 1, "may be undone") && has_row(3, 1, "may be undone"));
    ck_assert_uint_eq(scene.told[scene.tag].hosts, 0);
    ck_assert(!host_status(1).standing.may_serve);
}
END_TEST

START_TEST(a_new_term_keeps_what_was_acknowledged)
{
    scene_found(FOUR);
    host_stop(3);
    write_row(THREE, 1, "acknowledged");
    host_stop(0);

    /* Host 3 signs from its old table, so this term cannot start. */
    scene.barred[LEDGER_BLOCK] = scene.barred[LEDGER_PARTS] = 0x8;
    restart(3);
    consent(0xe, 3);
    world_run(8000);
    ck_assert(promise_of(3) > 1 && term_of(1) == 1);
    scene.barred[LEDGER_BLOCK] = scene.barred[LEDGER_PARTS] = 0;
    world_run(15000);
    ck_assert(term_of(3) > 2 && has_row(3, 1, "acknowledged"));
    write_row(0xe, 2, "goes on");
}
END_TEST

START_TEST(a_restored_keeper_of_three_adopts_the_block_that_it_chose)
{
    scene_found(THREE);
    back_up(0);
    scene.barred[LEDGER_BLOCK] = host_bit(1);
    scene.barred[LEDGER_NEWS] = THREE;
    sign_write(THREE, 1, "only host 2 has this");
    submit(0x1);
    host_stop(2);
    restore_backup(0);
    memset(scene.barred, 0, sizeof scene.barred);
    restart(0);
    sign_write(THREE, 2, "next");

    const struct told *told = submit(0x3);
    ck_assert(!world.host[0].ledger->pledges.vote.signatures.hosts);
    restart(2);
    world_run(1000);
    ck_assert(told->fate == FATE_APPLIED && has_row(0, 1, "only host 2 has this"));
}
END_TEST

/* ---- Founding ---- */

START_TEST(a_cluster_is_founded_once_all_its_hosts_are_up)
{
    scene_begin(0x5a);
    hosts_start(0x1a);
    world_run(1000);
    assert_obstacle(1, REASON_NOT_FOUNDED, "waits for party 6");
    restart(6);
    assert_alike(0x5a);
    ck_assert(host_status(6).all_applied && host_status(6).standing.keeper == 1);

    struct ledger_standing first = host_status(1).standing;
    FOR_EACH_HOST (host, 0x5a)
        lose_disk(host);
    hosts_start(0x5a);
    world_run(A_MOMENT);
    ck_assert(host_status(1).standing.founded);
    ck_assert(!id_equal(first.cluster, host_status(1).standing.cluster));
}
END_TEST

START_TEST(a_host_with_an_empty_disk_takes_no_chain_from_one_peer)
{
    scene_found(THREE);

    /* The cheater has kept a founding that all three signed. The others went on with another. */
    struct news ghost = forge_flattery(2, 0);
    FOR_EACH_HOST (host, THREE)
        lose_disk(host);
    hosts_start(THREE);
    world_run(A_MOMENT);
    new_generation(THREE);
    write_row(THREE, 1, "real");
    lose_disk(0);
    scene.muted = 0x6;
    host_start(0);
    forge_news(2, 0, &ghost);
    world_run(3);
    ck_assert(!world.host[0].ledger->fetch.active);

    /* Nor does it found one, when the cheater claims to have an empty disk too. */
    scene.muted = 0x4;
    ghost.pledges = (struct pledges){0};
    forge_news(2, 0, &ghost);
    world_run(2000);
    ck_assert(!world.host[0].ledger->pledges.proposal.signatures.hosts);
    scene.muted = 0;
    world_run(2 * SLOW_TICK_MS);
    assert_alike(THREE);
    ck_assert(has_row(0, 1, "real") && holds_seeds(0, &scene.drawn, SEEDS_LEASES));
}
END_TEST

START_TEST(released_rows_are_never_given_up_for_an_empty_table)
{
    scene_begin(THREE);
    FOR_EACH_HOST (host, _i == 0 ? THREE : 0x2)
        world.host[host].settings.has_released_rows = true;
    hosts_start(THREE);
    world_run(10000);
    FOR_EACH_HOST (host, THREE)
        ck_assert(!world.host[host].ledger->pledges.proposal.signatures.hosts);
}
END_TEST

static void migrate(unsigned hosts, uint8_t attempt, const struct drawn *drawn)
{
    const uint8_t cluster[ID_BYTES] = {attempt};
    struct ledger_row row = {.value = span_of_text("released")};
    struct ledger_seeds sets[SEED_SETS];
    uint8_t root[DIGEST_BYTES];

    row_key(1, row.key);
    memcpy(row.generation, drawn->name, DIGEST_BYTES);
    FOR_EACH_HOST (host, hosts) {
        generation_share(drawn, host, sets);
        ck_ok(ledger_migration_begin(world.host[host].ledger, cluster, &drawn->generation, sets));
        ck_ok(ledger_migration_add(world.host[host].ledger, &row, 1));
        ck_ok(ledger_migration_finish(world.host[host].ledger, root));
        ck_assert(has_row(host, 1, ""));
        host_wake(host);
    }
}

START_TEST(an_attempt_that_one_host_completed_outlives_a_later_one)
{
    struct drawn later;

    scene_begin(THREE);
    FOR_EACH_HOST (host, THREE)
        world.host[host].settings.has_released_rows = true;
    hosts_start(THREE);
    world_run(A_MOMENT);
    generation_draw(&scene.drawn);
    migrate(THREE, 1, &scene.drawn);
    world_run(1);

    /* All three sign, and only host 0 sees it. The two others go on to two more attempts. */
    scene.barred[LEDGER_NEWS] = 0x6;
    world_run(A_MOMENT);
    ck_assert(has_row(0, 1, "released") && has_row(1, 1, "") && !host_status(0).all_applied);
    for (uint8_t attempt = 2; attempt <= 3; attempt++) {
        generation_draw(&later);
        migrate(0x6, attempt, &later);
        world_run(A_MOMENT);
    }
    scene.barred[LEDGER_NEWS] = 0;
    world_run(2 * SLOW_TICK_MS);
    assert_alike(THREE);
    ck_assert(host_status(0).all_applied && holds_seeds(1, &scene.drawn, SEEDS_TABLE));
    ck_assert_uint_eq(world.host[1].disk.counts[SHELF_SEEDS], 1);
    ck_assert_int_eq(
        ledger_migration_begin(world.host[1].ledger, later.name, &later.generation, later.sets),
        SYMPHONY_E_EXISTS);
}
END_TEST

/* ---- Replacing and restoring ---- */

START_TEST(a_newcomer_gets_nothing_until_both_survivors_have_consented)
{
    scene_found(THREE);
    write_row(THREE, 1, "survives");

    struct ledger_standing before = host_status(0).standing;
    host_renew(0);
    host_start(0);
    host_accept(1, 0);
    forge_want_seeds(0, 1, scene.drawn.name);
    world_run(1000);
    ck_assert(!host_status(1).standing.may_serve && scene.seeds_to[0].length == 0);
    assert_obstacle(1, REASON_NOT_FOUNDED, "party 0 is being replaced, which waits for party 2");
    host_accept(2, 0);
    world_run(A_MOMENT);
    assert_alike(THREE);
    ck_assert(has_row(0, 1, "survives") && holds_seeds(0, &scene.drawn, SEEDS_TABLE));
    ck_assert(!was_sent_seed(0, SEEDS_TABLE, 0));
    ck_assert(!id_equal(before.cluster, host_status(1).standing.cluster));
    ck_assert_uint_eq(world.host[0].disk.counts[SHELF_STARTS], 2);
    write_row(THREE, 2, "goes on");
}
END_TEST

START_TEST(a_survivor_that_has_signed_serves_nothing_under_the_old_id)
{
    scene_found(THREE);

    struct ledger_settings old = world.host[1].settings;
    host_renew(0);
    host_start(0);
    scene.barred[LEDGER_NEWS] = 0x4;
    host_accept(1, 0);
    host_accept(2, 0);
    world_run(A_MOMENT);
    host_stop(1);
    world.host[1].settings = old;
    host_start(1);
    ck_assert(!host_status(1).standing.may_serve);
    assert_obstacle(1, REASON_NOT_FOUNDED, "cannot go back");
}
END_TEST

START_TEST(the_table_counts_for_more_than_the_configuration)
{
    scene_found(FOUR);
    host_stop(1);
    world.host[1].settings.configured.identities[2][0] ^= 1;
    world.host[1].settings.configured.hosts = THREE;
    restart(1);
    write_row(0xe, 1, "goes on");
    host_stop(1);
    world.host[1].settings.configured.identities[1][0] ^= 1;
    world.host[1].settings.signer.identity[0] ^= 1;
    ck_fails(host_open(1), SYMPHONY_E_CONFIG, "belongs to another identity");
}
END_TEST

/* Each host's backup is one change later than the last one's. */
static void back_up_in_turn(void)
{
    FOR_EACH_HOST (host, world.hosts) {
        write_row(THREE, host, "backed up");
        back_up(host);
    }
    write_row(THREE, 100, "lost");
    FOR_EACH_HOST (host, world.hosts)
        restore_backup(host);
}

START_TEST(backups_of_different_heights_come_to_the_newest_table)
{
    scene_found(THREE);
    back_up_in_turn();
    hosts_start(THREE);
    world_run(1000);
    assert_alike(THREE);
    ck_assert_uint_eq(host_status(0).rows, 3);
    write_row(THREE, 101, "goes on");
}
END_TEST

START_TEST(two_backups_and_a_newcomer_come_to_the_newer_table)
{
    scene_found(THREE);
    back_up_in_turn();
    host_renew(1);
    host_accept(0, 1);
    host_accept(2, 1);
    restart(1);
    assert_alike(THREE);
    ck_assert(has_row(1, 2, "backed up"));
    write_row(THREE, 101, "goes on");

    /* A backup from before the replace serves again too, once it is told of the newcomer. */
    restore_backup(0);
    restart(0);
    assert_alike(THREE);
}
END_TEST

START_TEST(a_survivor_refuses_a_table_whose_seeds_are_lost)
{
    scene_found(THREE);
    write_row(THREE, 1, "readable");
    back_up(0);
    new_generation(THREE);
    write_row(THREE, 1, "under seeds of which one is lost");
    restore_backup(0);
    host_renew(1);
    host_accept(2, 1);
    host_accept(0, 1);
    restart(1);
    world_run(10000);
    assert_obstacle(0, REASON_NOT_FOUNDED, "two backups of one epoch");
    ck_assert(has_row(0, 1, "readable") && !world.host[2].ledger->pledges.retired);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_quorum_of_operators_moves_the_keeper);
    tcase_add_test(tests, one_operator_cannot_move_the_keeper);
    tcase_add_test(tests, a_cheater_starts_one_term_a_minute_and_cannot_outrun_the_operators);
    tcase_add_test(tests, a_host_that_has_signed_a_start_acknowledges_nothing_earlier);
    tcase_add_test(tests, a_new_term_keeps_what_was_acknowledged);
    tcase_add_test(tests, a_restored_keeper_of_three_adopts_the_block_that_it_chose);
    tcase_add_test(tests, a_cluster_is_founded_once_all_its_hosts_are_up);
    tcase_add_test(tests, a_host_with_an_empty_disk_takes_no_chain_from_one_peer);
    tcase_add_loop_test(tests, released_rows_are_never_given_up_for_an_empty_table, 0, 2);
    tcase_add_test(tests, an_attempt_that_one_host_completed_outlives_a_later_one);
    tcase_add_test(tests, a_newcomer_gets_nothing_until_both_survivors_have_consented);
    tcase_add_test(tests, a_survivor_that_has_signed_serves_nothing_under_the_old_id);
    tcase_add_test(tests, the_table_counts_for_more_than_the_configuration);
    tcase_add_test(tests, backups_of_different_heights_come_to_the_newest_table);
    tcase_add_test(tests, two_backups_and_a_newcomer_come_to_the_newer_table);
    tcase_add_test(tests, a_survivor_refuses_a_table_whose_seeds_are_lost);
}
