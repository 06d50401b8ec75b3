/* Who holds which seeds, and for how long. */
#include "tests/ledger/scene.h"

START_TEST(a_host_is_sent_every_seed_but_its_own)
{
    scene_found(FOUR);
    host_stop(3);
    new_generation(THREE);
    restart(3);
    forge_want_seeds(3, 0, scene.drawn.name);
    world_run(A_MOMENT);
    for (enum seed_set set = 0; set < SEED_SETS; set++) {
        ck_assert(holds_seeds(3, &scene.drawn, set) && was_sent_seed(3, set, 0));
        ck_assert(!was_sent_seed(3, set, 3));
    }
    ck_assert(world.host[0].events[EVENT_SEEDS_SENT] && world.host[3].events[EVENT_SEEDS_SENT]);
}
END_TEST

START_TEST(a_host_takes_neither_its_own_seed_nor_a_false_one)
{
    scene_found(FOUR);
    scene.barred[LEDGER_SEEDS] = 0x8;
    new_generation(THREE);

    struct buffer *message = forge_begin(LEDGER_SEEDS);
    put_bytes(message, scene.drawn.name, DIGEST_BYTES);
    for (enum seed_set set = 0; set < SEED_SETS; set++) {
        put_u8(message, FOUR);
        FOR_EACH_HOST (host, FOUR)
            put_bytes(message, scene.drawn.sets[set].seeds[host == 1 ? 0 : host],
                      LEDGER_SEED_BYTES);
    }
    forge_send(0, 3);
    world_run(A_MOMENT);
    ck_assert_uint_eq(ledger_newest_generation(ledger_keyring(world.host[3].ledger))->sets[0].held,
                      0x5);
    ck_assert(!host_status(3).standing.may_serve);

    generation_draw(&scene.drawn);
    ck_ok(change_generation(begin(THREE), &scene.drawn, 0));
    ck_fails(
        ledger_keep_seeds(world.host[0].ledger, buffer_span(&scene.change.body), scene.drawn.sets),
        SYMPHONY_E_USAGE, "not those that this host is to hold");
}
END_TEST

START_TEST(a_generation_is_acknowledged_only_when_a_quorum_has_its_seeds)
{
    scene_found(0x1f);
    scene.barred[LEDGER_SEEDS] = 0x18;
    generation_draw(&scene.drawn);
    ck_ok(change_generation(begin(THREE), &scene.drawn, THREE));
    change_sign(&scene.change);

    const struct told *told = submit(THREE);
    ck_assert(host_status(4).standing.height == 2 && told->hosts == 0);
    scene.barred[LEDGER_SEEDS] = 0x10;
    world_run(1000);
    ck_assert_uint_eq(told->hosts, THREE);
}
END_TEST

START_TEST(table_seeds_go_once_a_quorum_has_no_row_under_them)
{
    scene_found(FOUR);
    write_row(THREE, 1, "old");

    struct drawn old = scene.drawn;
    host_stop(3);
    new_generation(THREE);
    ck_assert(holds_seeds(0, &old, SEEDS_TABLE) && host_status(0).with_old_seeds == FOUR);

    /* Host 2 votes, and never learns that the others have. */
    scene.barred[LEDGER_NEWS] = 0x4;
    sign_write(THREE, 1, "masked anew");
    submit(THREE);
    ck_assert(has_row(0, 1, "masked anew") && holds_seeds(0, &old, SEEDS_TABLE));
    scene.barred[LEDGER_NEWS] = 0;
    world_run(2000);
    ck_assert(!holds_seeds(0, &old, SEEDS_TABLE) && host_status(0).with_old_seeds == 0x8);
    ck_assert(world.host[0].events[EVENT_SEEDS_WIPED]);
    restart(3);
    ck_assert(!holds_seeds(3, &old, SEEDS_TABLE) && host_status(0).with_old_seeds == 0);
}
END_TEST

START_TEST(no_row_comes_under_a_generation_that_is_out_of_use)
{
    scene_found(THREE);

    struct drawn old = scene.drawn;
    new_generation(THREE);
    change_write(begin(THREE), 1, span_of_text("could never be read"));
    memcpy(scene.change.writes[0].row.generation, old.name, DIGEST_BYTES);
    change_sign(&scene.change);
    ck_assert_int_eq(submit(THREE)->reason, REASON_OLD_GENERATION);

    memcpy(begin(THREE)->entry.generation, old.name, DIGEST_BYTES);
    change_sign(&scene.change);
    ck_assert_int_eq(submit(THREE)->reason, REASON_OLD_GENERATION);
}
END_TEST

static void skip(uint64_t seconds)
{
    world.skipped_seconds += seconds;
    world_run(2 * SLOW_TICK_MS);
}

START_TEST(stream_seeds_last_an_hour_and_lease_seeds_their_days)
{
    scene_found(FOUR);

    struct drawn old = scene.drawn;
    new_generation(THREE);
    skip(3500);
    ck_assert(holds_seeds(3, &old, SEEDS_STREAMS));
    skip(100);
    ck_assert(!holds_seeds(3, &old, SEEDS_STREAMS));
    skip(LEASE_SECONDS - 3700);
    ck_assert(holds_seeds(3, &old, SEEDS_LEASES));
    skip(100);
    ck_assert(!holds_seeds(3, &old, SEEDS_LEASES) && holds_seeds(3, &scene.drawn, SEEDS_STREAMS));
    ck_assert_uint_eq(world.host[3].disk.counts[SHELF_SEEDS], 1);
}
END_TEST

static void replace_host_2(void)
{
    host_renew(2);
    host_accept(0, 2);
    host_accept(1, 2);
    restart(2);
}

START_TEST(after_a_replace_lease_seeds_outlast_the_refresh_by_an_hour)
{
    scene_found(THREE);

    struct drawn oldest = scene.drawn;
    new_generation(THREE);

    struct drawn old = scene.drawn;
    skip(2 * 3600);
    replace_host_2();
    new_generation(THREE);
    skip(3500);
    ck_assert(holds_seeds(2, &oldest, SEEDS_LEASES) && holds_seeds(0, &old, SEEDS_LEASES));
    skip(100);
    ck_assert(!holds_seeds(2, &oldest, SEEDS_LEASES) && !holds_seeds(0, &old, SEEDS_LEASES));
}
END_TEST

/* The replaced host and a cheater have them all, and would forge logins if they were taken back. */
START_TEST(lease_seeds_that_have_lapsed_are_not_wanted_after_the_next_replace)
{
    scene_found(THREE);
    replace_host_2();
    new_generation(THREE);
    skip(3600);
    replace_host_2();
    ck_assert_uint_eq(seeds_lacking(world.host[0].ledger, 0, SEEDS_LEASES), 0);
    new_generation(THREE);
    ck_assert_uint_eq(seeds_lacking(world.host[0].ledger, 0, SEEDS_LEASES), 0);
}
END_TEST

START_TEST(drawn_seeds_are_kept_for_as_long_as_their_entry_can_apply)
{
    static struct change kept;
    struct drawn used, unused;

    scene_found(FOUR);
    generation_draw(&unused);
    ck_ok(change_generation(begin(THREE), &unused, THREE));
    generation_draw(&used);
    change_begin(&kept, 0, THREE, 500, 500);
    ck_ok(change_generation(&kept, &used, THREE));
    change_sign(&kept);
    FOR_EACH_HOST (host, THREE)
        restart(host);
    write_row(THREE, 1, "one");
    forge_offer(3, 0, forge_block_of(&kept));
    world_run(1000);
    ck_assert(holds_seeds(3, &used, SEEDS_TABLE) && holds_seeds(0, &unused, SEEDS_TABLE));
    world.skipped_seconds += LEDGER_ENTRY_SECONDS + 1;
    write_row(THREE, 2, "moves the time");
    ck_assert(!holds_seeds(0, &unused, SEEDS_TABLE) && holds_seeds(0, &used, SEEDS_TABLE));
}
END_TEST

START_TEST(the_table_lists_a_bounded_number_of_generations)
{
    scene_found(THREE);
    write_row(THREE, 0, "stays under the first");

    struct drawn first = scene.drawn;
    for (unsigned i = 0; i < 2 * LEDGER_MAX_GENERATIONS; i++)
        new_generation(THREE);
    ck_assert_uint_eq(world.host[0].disk.counts[SHELF_SEEDS], LEDGER_MAX_GENERATIONS);
    ck_assert(holds_seeds(0, &first, SEEDS_TABLE));

    for (unsigned row = 1; row < LEDGER_MAX_GENERATIONS - 1; row++) {
        write_row(THREE, row, "stays too");
        new_generation(THREE);
    }
    write_row(THREE, LEDGER_MAX_GENERATIONS, "and under the last");
    generation_draw(&scene.drawn);
    ck_ok(change_generation(begin(THREE), &scene.drawn, THREE));
    change_sign(&scene.change);
    ck_assert_int_eq(submit(THREE)->reason, REASON_GENERATIONS_FULL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_host_is_sent_every_seed_but_its_own);
    tcase_add_test(tests, a_host_takes_neither_its_own_seed_nor_a_false_one);
    tcase_add_test(tests, a_generation_is_acknowledged_only_when_a_quorum_has_its_seeds);
    tcase_add_test(tests, table_seeds_go_once_a_quorum_has_no_row_under_them);
    tcase_add_test(tests, no_row_comes_under_a_generation_that_is_out_of_use);
    tcase_add_test(tests, stream_seeds_last_an_hour_and_lease_seeds_their_days);
    tcase_add_test(tests, after_a_replace_lease_seeds_outlast_the_refresh_by_an_hour);
    tcase_add_test(tests, lease_seeds_that_have_lapsed_are_not_wanted_after_the_next_replace);
    tcase_add_test(tests, drawn_seeds_are_kept_for_as_long_as_their_entry_can_apply);
    tcase_add_test(tests, the_table_lists_a_bounded_number_of_generations);
}
