/* Entries, blocks and verdicts. */
#include "tests/ledger/cheap_signatures.h"
#include "tests/ledger/scene.h"

START_TEST(a_change_takes_two_commits_and_a_few_checks_at_each_host)
{
    real_signatures = true;
    scene_found(THREE);

    size_t commits = world.host[1].disk.commits, checks = signatures_checked;
    write_row(THREE, 1, "one");
    assert_alike(THREE);
    ck_assert(has_row(2, 1, "one"));
    ck_assert_uint_eq(world.host[1].disk.commits - commits, 2);
    ck_assert_uint_le(signatures_checked - checks, 3 * (3 + 2));
}
END_TEST

START_TEST(entries_that_come_together_share_a_block)
{
    scene_found(FOUR);
    for (unsigned row = 0; row < 20; row++)
        ck_ok(change_submit(sign_write(0xe, row, "x"), 1 + row % 3, row + 100));
    world_run(A_MOMENT);
    ck_assert_uint_eq(host_status(0).rows, 20);
    ck_assert_uint_eq(host_status(0).standing.height, 2);
}
END_TEST

START_TEST(the_keeper_takes_offers_in_turn)
{
    scene_found(FOUR);
    scene.barred[LEDGER_BLOCK] = FOUR;
    sign_write(THREE, 1000, "holds the next block up");
    submit(0x1);
    for (unsigned row = 0; row < 3 * MAX_BLOCK_ENTRIES; row++)
        ck_ok(change_submit(sign_write(THREE, row, "x"), row % 3, row + 1000));
    sign_write(0xe, 999, "one among many");
    submit(0x8);
    scene.barred[LEDGER_BLOCK] = 0;
    while (host_status(0).standing.height < 3)
        world_run(1);
    ck_assert(has_row(0, 999, "one among many"));
}
END_TEST

START_TEST(an_entry_fails_for_good_if_a_read_has_moved)
{
    static struct change late;

    scene_found(FOUR);
    change_begin(&late, 0, THREE, 500, 500);
    change_read(&late, 0, 2);
    change_read(&late, 0, 1);
    change_write(&late, 1, span_of_text("late"));
    change_sign(&late);
    write_row(THREE, 1, "first");
    ck_ok(change_submit(&late, 1, 500));
    world_run(A_MOMENT);
    ck_assert(scene.told[500].fate == FATE_FAILED && scene.told[500].reason == REASON_READ_MOVED);
    ck_assert_uint_eq(scene.told[500].read, 1);

    /* What it read is so again, and a cheater has kept it. */
    write_row(THREE, 1, "");
    forge_offer(2, 0, forge_block_of(&late));
    world_run(A_MOMENT);
    ck_assert(has_row(0, 1, ""));
}
END_TEST

START_TEST(a_repeated_request_gets_the_stored_outcome)
{
    scene_found(FOUR);
    write_row(THREE, 1, "once");

    uint64_t first = scene.tag;
    struct change *again = begin(0xe);
    memcpy(again->entry.request, &first, sizeof first);
    change_write(again, 1, span_of_text("twice"));
    change_sign(again);

    const struct told *told = submit(0xe);
    ck_assert(told->fate == FATE_APPLIED && told->repeated && told->outcome == first);
    ck_assert(has_row(3, 1, "once"));
    ck_ok(ledger_await(world.host[3].ledger, again->entry.request, 77));
    host_wake(3);
    world_run(A_MOMENT);
    ck_assert_uint_eq(scene.told[77].outcome, first);
    ck_assert_int_eq(ledger_await(world.host[3].ledger, begin(THREE)->entry.request, 78),
                     SYMPHONY_E_NO_KEY);
}
END_TEST

START_TEST(an_entry_that_was_kept_for_later_expires)
{
    static struct change kept;

    scene_found(FOUR);
    write_row(THREE, 1, "precious");
    change_begin(&kept, 0, THREE, 500, 500);
    change_write(&kept, 1, span_of_text(""));
    change_sign(&kept);
    world.skipped_seconds += LEDGER_ENTRY_SECONDS + 2;
    write_row(THREE, 2, "moves the time");
    ck_ok(change_submit(&kept, 1, 500));
    world_run(A_MOMENT);
    ck_assert(has_row(0, 1, "precious"));
    ck_assert(scene.told[500].fate == FATE_FAILED && scene.told[500].reason == REASON_EXPIRED);
}
END_TEST

START_TEST(a_proposers_time_must_be_within_a_minute)
{
    ck_ok(ledger_entry_check_time(1060, 2, 1000));
    ck_ok(ledger_entry_check_time(940, 2, 1000));
    ck_fails(ledger_entry_check_time(1061, 2, 1000), SYMPHONY_E_UNAVAILABLE,
             "the clock of party 2 is 61 seconds ahead");
    ck_fails(ledger_entry_check_time(939, 2, 1000), SYMPHONY_E_UNAVAILABLE, "61 seconds behind");
}
END_TEST

START_TEST(a_new_term_mends_a_time_that_all_clocks_ran_ahead)
{
    scene_found(THREE);
    world.skipped_seconds += 1000000;
    write_row(THREE, 1, "from the future");
    world.skipped_seconds = 0;
    world_run(SLOW_TICK_MS);
    assert_obstacle(0, REASON_CLOCK, "ahead of this host's clock");
    consent(THREE, 0);
    write_row(THREE, 2, "now");
}
END_TEST

START_TEST(an_entry_needs_all_three_signatures)
{
    scene_found(FOUR);
    sign_write(THREE, 1, "forged");
    memcpy(scene.change.signatures.of[2], scene.change.signatures.of[0], SIGNATURE_BYTES);
    ck_fails(change_submit(&scene.change, 1, 1), SYMPHONY_E_CHEATED, "parties 0, 1 and 2");

    /* The keeper is the forger, and puts it in a block. */
    struct span block = forge_block_of(&scene.change);
    struct checkpoint vote = forge_vote(0, 1, block);
    scene.muted = 0x1;
    FOR_EACH_HOST (host, 0xe)
        forge_block(0, host, &vote, block);
    world_run(A_MOMENT);
    ck_assert_uint_eq(host_status(1).standing.height, 2);
    ck_assert(has_row(1, 1, ""));
}
END_TEST

START_TEST(entries_past_the_limits_are_refused)
{
    static uint8_t large[LEDGER_MAX_VALUE_BYTES + 1];

    scene_found(THREE);
    change_write(begin(THREE), 1, (struct span){large, sizeof large});
    ck_fails(ledger_entry_encode(&scene.change.entry, &scene.change.body), SYMPHONY_E_USAGE,
             "65536 bytes in a row");
    begin(THREE);
    for (unsigned row = 0; row < 7; row++)
        change_write(&scene.change, row, (struct span){large, LEDGER_MAX_VALUE_BYTES});
    change_sign(&scene.change);
    ck_assert_int_eq(submit(THREE)->fate, FATE_APPLIED);
    change_write(&scene.change, 7, (struct span){large, LEDGER_MAX_VALUE_BYTES});
    ck_assert_int_eq(ledger_entry_encode(&scene.change.entry, &scene.change.body),
                     SYMPHONY_E_USAGE);
}
END_TEST

START_TEST(no_reply_leaves_before_a_quorum_has_applied)
{
    scene_found(FOUR);
    host_stop(3);

    /* Host 2 votes, and never learns that the others have. */
    scene.barred[LEDGER_NEWS] = 0x4;
    sign_write(THREE, 1, "one");

    const struct told *told = submit(0x1);
    ck_assert(has_row(0, 1, "one") && has_row(1, 1, "one") && has_row(2, 1, ""));
    ck_assert_uint_eq(told->hosts, 0);
    scene.barred[LEDGER_NEWS] = 0;
    world_run(2000);
    ck_assert_int_eq(told->fate, FATE_APPLIED);
}
END_TEST

START_TEST(a_host_votes_once_even_across_a_restart)
{
    static struct buffer one;

    scene_found(FOUR);
    scene.muted = FOUR;
    ck_ok(buffer_set(&one, forge_block_of(sign_write(THREE, 1, "one"))));

    struct span other = forge_block_of(sign_write(THREE, 1, "other"));
    struct checkpoint for_one = forge_vote(0, 1, buffer_span(&one));
    struct checkpoint for_other = forge_vote(0, 1, other);
    forge_block(0, 1, &for_one, buffer_span(&one));
    world_run(A_MOMENT);
    restart(1);
    forge_block(0, 1, &for_other, other);
    world_run(A_MOMENT);
    ck_assert(
        signatures_agree(&world.host[1].ledger->pledges.vote.signatures, &for_one.signatures));
}
END_TEST

START_TEST(only_the_keeper_chooses_blocks)
{
    scene_found(FOUR);

    struct span block = forge_block_of(sign_write(THREE, 1, "out of turn"));
    struct checkpoint vote = forge_vote(3, 1, block);
    forge_block(3, 1, &vote, block);
    forge_signatures(&vote.signatures, 3, FOUR);
    forge_block(3, 2, &vote, block);
    world_run(A_MOMENT);
    FOR_EACH_HOST (host, THREE)
        ck_assert(has_row(host, 1, "") && !world.host[host].ledger->pledges.vote.signatures.hosts);
}
END_TEST

START_TEST(a_keeper_that_chooses_two_blocks_is_named_and_can_be_moved)
{
    scene_found(FOUR);
    scene.muted = 0x1;
    FOR_EACH_HOST (host, 0xe) {
        struct span block = forge_block_of(sign_write(THREE, host, "split"));
        struct checkpoint vote = forge_vote(0, host, block);

        forge_block(0, host, &vote, block);
    }
    world_run(A_MOMENT);
    restart(1);
    ck_assert_uint_eq(host_status(1).cheaters, 0x1);
    assert_obstacle(1, REASON_SPLIT, "mpcctl sequencer --keeper");
    consent(0xe, 2);
    write_row(0xe, 5, "goes on");
}
END_TEST

START_TEST(nobody_is_named_on_anothers_word)
{
    scene_found(FOUR);

    struct news news = forge_flattery(3, 1);
    struct checkpoint *table = &news.pledges.table.at;
    table->block[0] ^= 1;
    ck_ok(checkpoint_seal(table));
    forge_signatures(&table->signatures, 3, FOUR);
    news.pledges.cheaters = 0x5;
    forge_news(3, 1, &news);
    world_run(A_MOMENT);
    ck_assert_uint_eq(host_status(1).cheaters & THREE, 0);
}
END_TEST

START_TEST(a_full_disk_stops_changes_at_that_host_alone)
{
    scene_found(FOUR);
    world.host[3].disk.full = true;
    write_row(THREE, 1, "one");
    assert_obstacle(3, REASON_DISK, "make room");
    assert_obstacle(1, REASON_NONE, "");
    ck_assert(host_status(3).standing.may_serve);
    world.host[3].disk.full = false;
    world_run(5000);
    assert_obstacle(3, REASON_NONE, "");
    assert_alike(FOUR);
}
END_TEST

START_TEST(a_change_that_cannot_be_made_says_who_is_missing)
{
    struct ledger_verdict verdict;

    scene_found(FOUR);
    scene.muted = 0x1; /* it is frozen, and its links stay up */
    sign_write(0xe, 1, "one");
    submit(0x2);
    world_run(PATIENCE_MS + 500);
    ledger_give_up(world.host[1].ledger, scene.tag, &verdict);
    ck_assert(verdict.fate == FATE_UNKNOWN && verdict.reason == REASON_KEEPER_AWAY);
    ck_assert(strstr(verdict.text, "party 0") && strstr(verdict.text, "mpcctl sequencer --keeper"));
    host_stop(3);
    assert_obstacle(1, REASON_NO_QUORUM, "parties 0 and 3");
    ck_assert(host_status(1).missing == 0x9 && host_status(1).standing.may_serve);
}
END_TEST

START_TEST(an_idle_cluster_writes_nothing_and_says_little)
{
    scene_found(FOUR);
    world_run(10000);

    size_t messages = world.messages, commits = world.host[0].disk.commits;
    size_t reads = world.host[0].disk.reads, checks = signatures_checked;
    world_run(100 * SLOW_TICK_MS);
    ck_assert_uint_le(world.messages - messages, 100 * 4 * 3 * 2);
    ck_assert(world.host[0].disk.commits == commits && world.host[0].disk.reads == reads);
    ck_assert_uint_eq(signatures_checked, checks);
}
END_TEST

START_TEST(nothing_is_left_of_rows_that_came_and_went)
{
    const size_t *counts = world.host[1].disk.counts;

    scene_found(THREE);
    for (unsigned row = 0; row < 700; row++) {
        write_row(THREE, row, "short-lived");
        write_row(THREE, row, "");
    }
    world.skipped_seconds += LEDGER_IDLE_SECONDS;
    while (host_status(0).standing.empty_entry_due <= host_time(0).seconds) {
        begin(THREE)->entry.kind = ENTRY_EMPTY;
        change_sign(&scene.change);
        ck_assert_int_eq(submit(THREE)->fate, FATE_APPLIED);
    }
    ck_assert(counts[SHELF_ROWS] == 0 && counts[SHELF_ROW_NODES] == 0);
    ck_assert_uint_le(counts[SHELF_OWN_ROWS] + counts[SHELF_OWN_NODES], 10);
    ck_assert_uint_eq(counts[SHELF_BLOCKS], KEPT_BLOCKS);
}
END_TEST

START_TEST(a_host_that_was_long_away_does_not_call_a_change_failed)
{
    scene_found(FOUR);
    sign_write(0xe, 1, "applies");
    scene.barred[LEDGER_NEWS] = scene.barred[LEDGER_BLOCK] = 0x8;

    const struct told *told = submit(0x8);
    world.skipped_seconds += LEDGER_IDLE_SECONDS;
    write_row(THREE, 2, "ends its receipt");
    scene.barred[LEDGER_NEWS] = scene.barred[LEDGER_BLOCK] = 0;
    FOR_EACH_HOST (host, THREE)
        host_stop(host);
    FOR_EACH_HOST (host, THREE) {
        const uint8_t second_block = 2;

        memory_disk_set(&world.host[host].disk, SHELF_BLOCKS, (struct span){&second_block, 1},
                        (struct span){0});
    }
    hosts_start(THREE);
    world_run(5000);
    ck_assert(has_row(3, 1, "applies"));
    ck_assert(told->hosts == 0x8 && told->fate == FATE_UNKNOWN && told->reason == REASON_FORGOTTEN);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_change_takes_two_commits_and_a_few_checks_at_each_host);
    tcase_add_test(tests, entries_that_come_together_share_a_block);
    tcase_add_test(tests, the_keeper_takes_offers_in_turn);
    tcase_add_test(tests, an_entry_fails_for_good_if_a_read_has_moved);
    tcase_add_test(tests, a_repeated_request_gets_the_stored_outcome);
    tcase_add_test(tests, an_entry_that_was_kept_for_later_expires);
    tcase_add_test(tests, a_proposers_time_must_be_within_a_minute);
    tcase_add_test(tests, a_new_term_mends_a_time_that_all_clocks_ran_ahead);
    tcase_add_test(tests, an_entry_needs_all_three_signatures);
    tcase_add_test(tests, entries_past_the_limits_are_refused);
    tcase_add_test(tests, no_reply_leaves_before_a_quorum_has_applied);
    tcase_add_test(tests, a_host_votes_once_even_across_a_restart);
    tcase_add_test(tests, only_the_keeper_chooses_blocks);
    tcase_add_test(tests, a_keeper_that_chooses_two_blocks_is_named_and_can_be_moved);
    tcase_add_test(tests, nobody_is_named_on_anothers_word);
    tcase_add_test(tests, a_full_disk_stops_changes_at_that_host_alone);
    tcase_add_test(tests, a_change_that_cannot_be_made_says_who_is_missing);
    tcase_add_test(tests, an_idle_cluster_writes_nothing_and_says_little);
    tcase_add_test(tests, nothing_is_left_of_rows_that_came_and_went);
    tcase_add_test(tests, a_host_that_was_long_away_does_not_call_a_change_failed);
}
