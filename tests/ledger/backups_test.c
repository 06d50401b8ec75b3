/* Boxes of seeds, and table files that bring a backup of any date up to date. */
#include "mpcd/ledger/box.h"
#include "mpcd/ledger/history.h"
#include "mpcd/ledger/own_rows.h"
#include "tests/ledger/backups.h"
#include "tests/ledger/machines.h"
#include "tests/ledger/scene.h"

#define FIVE 0x1fU

static struct buffer file;

static unsigned boxed(unsigned host)
{
    return write_table(host, &file).boxed;
}

static symphony_status take(unsigned host)
{
    return restore_with_table(host, buffer_span(&file));
}

static void refresh(unsigned trio)
{
    new_generation(trio);
    write_row(trio, 1, "kept");
    world_run(A_MOMENT);
}

/* Host 1 has a backup key, and a backup. */
static void found(unsigned hosts)
{
    scene_found(hosts);
    write_row(THREE, 1, "kept");
    give_backup_keys(host_bit(1));
    restart(1);
    back_up(1);
}

/* Host 1 starts alone, so it has only what the file gave it. */
static void assert_taken(void)
{
    uint8_t root[DIGEST_BYTES];

    memcpy(root, write_table(2, &file).table.at.root, DIGEST_BYTES);
    FOR_EACH_HOST (host, world.hosts)
        host_stop(host);
    ck_ok(take(1));
    restart(1);
    ck_assert(digest_equal(host_status(1).root, root) && has_row(1, 1, "kept"));
    ck_assert(seeds_are_complete(world.host[1].ledger) && world.host[1].ledger->pledges.restored);
    for (enum seed_set set = 0; set < SEED_SETS; set++)
        ck_assert(holds_seeds(1, &scene.drawn, set));
    ck_assert(digest_is_zero(world.host[1].ledger->pledges.gap));
}

/* The box points into the draft, which the caller frees. */
static struct note box_of(unsigned host, struct draft *table)
{
    const struct ledger *ledger = world.host[2].ledger;
    struct note box;

    draft_init(table, &ledger->disk, &ledger->head);
    ck_ok(note_get(table, host, NOTE_BOX, &box));
    return box;
}

static bool box_has(unsigned host, const uint8_t name[DIGEST_BYTES])
{
    struct draft table;
    struct span box = box_of(host, &table).text;
    bool has = box.length > 0 && memmem(box.bytes, box.length, name, DIGEST_BYTES);

    draft_free(&table);
    return has;
}

/* ---- Boxes ---- */

START_TEST(a_box_follows_the_key_and_the_generations)
{
    found(FOUR);
    ck_assert(boxed(2) == 0x2 && host_status(1).boxed && !host_status(2).boxed);

    struct drawn first = scene.drawn;
    new_generation(THREE);
    ck_assert(box_has(1, first.name) && box_has(1, scene.drawn.name));
    write_row(THREE, 1, "kept");
    ck_assert(!box_has(1, first.name) && boxed(2) == 0x2);
    for (enum seed_set set = 0; set < SEED_SETS; set++)
        FOR_EACH_HOST (host, FOUR)
            ck_assert(!memmem(file.bytes, file.length, scene.drawn.sets[set].seeds[host],
                              LEDGER_SEED_BYTES));

    uint64_t height = host_status(2).standing.height;
    restart(1);
    world_run(60000);
    ck_assert_uint_eq(host_status(2).standing.height, height);

    memset(world.host[1].settings.backup_key, 0, PUBLIC_KEY_BYTES);
    restart(1);
    ck_assert(boxed(2) == 0 && !box_has(1, scene.drawn.name) && !host_status(1).boxed);
}
END_TEST

START_TEST(a_host_that_was_down_fills_its_box_when_it_is_back)
{
    found(FOUR);
    host_stop(1);
    refresh(0xd);
    ck_assert_uint_eq(boxed(2), 0);
    ck_fails(take(1), SYMPHONY_E_VERDICT, "has been down since");
    restore_backup(1);
    restart(1);
    world_run(2000);
    ck_assert_uint_eq(boxed(2), 0x2);
    assert_taken();
}
END_TEST

START_TEST(the_box_of_a_removed_host_goes_with_the_next_generation)
{
    found(FOUR);

    struct drawn first = scene.drawn;
    FOR_EACH_HOST (host, 0xd)
        ck_ok(want_members(host, 0xd));
    world_run(1000);
    machine_remove(1);
    ck_assert(box_has(1, first.name));
    new_generation(0xd);
    ck_assert(!box_has(1, first.name));
}
END_TEST

/* ---- Tables that are taken ---- */

START_TEST(backups_of_different_epochs_refound_the_cluster)
{
    found(FOUR);
    refresh(THREE);
    consent(FOUR, 3);
    refresh(THREE);
    write_row(THREE, 2, "later");
    assert_taken();
    FOR_EACH_HOST (host, 0x9)
        machine_add(host);
    configure(0x9, FOUR);
    hosts_start(FOUR);
    FOR_EACH_HOST (host, 0x6)
        ck_ok(want_refounding(host, FOUR));
    world_run(2000);
    assert_alike(FOUR);
    ck_assert(has_row(0, 2, "later"));
    write_row(0xd, 3, "goes on");
}
END_TEST

START_TEST(a_table_in_the_middle_of_a_refresh_needs_two_generations)
{
    found(THREE);
    refresh(THREE);

    struct drawn masking = scene.drawn;
    new_generation(THREE);
    assert_taken();
    ck_assert(holds_seeds(1, &masking, SEEDS_TABLE));
}
END_TEST

START_TEST(a_table_of_the_backups_epoch_needs_no_box)
{
    scene_found(THREE);
    back_up(1);
    write_row(THREE, 1, "kept");
    assert_taken();
}
END_TEST

START_TEST(signed_starts_lead_through_changes_of_members_and_a_refounding)
{
    found(FOUR);
    machine_add(4);
    configure(0x10, FIVE);
    host_start(4);
    FOR_EACH_HOST (host, FOUR)
        ck_ok(want_members(host, FIVE));
    world_run(1000);
    refresh(THREE);
    machine_remove(3);
    machine_remove(4);
    FOR_EACH_HOST (host, THREE)
        ck_ok(want_refounding(host, THREE));
    world_run(1000);
    refresh(THREE);
    configure(0x2, THREE);
    assert_taken();
    ck_assert_uint_eq(world.host[1].disk.counts[SHELF_STARTS], 3);
}
END_TEST

/* ---- Tables that are refused ---- */

START_TEST(no_byte_of_a_table_file_can_change)
{
    found(FOUR);
    consent(FOUR, 3);
    refresh(THREE);
    write_table(2, &file);
    for (size_t at = 0; at < file.length; at++) {
        ck_assert_int_eq(restore_with_table(1, (struct span){file.bytes, at}), SYMPHONY_E_VERDICT);
        file.bytes[at] ^= (uint8_t)(1 << at % 8);
        ck_assert_msg(take(1) == SYMPHONY_E_VERDICT, "byte %zu does not count", at);
        file.bytes[at] ^= (uint8_t)(1 << at % 8);
    }
    put_u8(&file, 0);
    ck_fails(take(1), SYMPHONY_E_VERDICT, "damaged");
    file.length--;
    ck_ok(take(1));
}
END_TEST

START_TEST(an_older_table_or_another_clusters_is_refused)
{
    found(FOUR);
    write_table(2, &file);
    write_row(THREE, 2, "later");
    back_up(1);
    ck_fails(take(1), SYMPHONY_E_VERDICT, "older than the backup's");

    /* The same hosts begin anew. */
    FOR_EACH_HOST (host, FOUR) {
        host_stop(host);
        memory_disk_wipe(&world.host[host].disk);
    }
    hosts_start(FOUR);
    world_run(A_MOMENT);
    new_generation(THREE);
    for (unsigned i = 0; i < 4; i++)
        refresh(THREE);
    if (_i)
        consent(FOUR, 3);
    write_table(2, &file);
    ck_fails(take(1), SYMPHONY_E_VERDICT, "no signed starts lead");
}
END_TEST

/* Puts a start on the disk of host 2 as if it had begun that term, and writes its table. */
static void write_forged(const struct start *start)
{
    struct ledger_disk disk = memory_disk_interface(&world.host[2].disk);
    struct pledges pledges = world.host[2].ledger->pledges;

    pledges.table = table_at_start(start);
    disk.begin(disk.context);
    ck_ok(pledges_store(&disk, &pledges));
    ck_ok(disk.end(disk.context, true));
    write_table(2, &file);
}

static struct start next_start(enum start_kind kind)
{
    const struct ledger *ledger = world.host[2].ledger;
    struct start start = *present_start(ledger);

    start.kind = kind;
    start.term++;
    start.height = present_table(ledger)->height;
    memcpy(start.parent, start.signatures.digest, DIGEST_BYTES);
    memcpy(start.root, present_table(ledger)->root, DIGEST_BYTES);
    return start;
}

static void sign(struct start *start, unsigned hosts)
{
    FOR_EACH_HOST (host, hosts)
        signatures_add(&start->signatures, host, &world.host[host].settings.signer);
}

START_TEST(a_term_needs_a_quorum_of_the_same_members)
{
    found(FOUR);

    struct start start = next_start(START_TERM);
    forge_members(&start, _i == 0 ? 0x6 : FOUR);
    sign(&start, _i == 2 ? 0xd : 0x4);
    write_forged(&start);
    ck_assert_int_eq(take(1), _i == 2 ? SYMPHONY_OK : SYMPHONY_E_VERDICT);
}
END_TEST

/* Whoever has robbed hosts 2 and 3, years after they left, refounds with puppets. */
START_TEST(a_change_of_members_needs_this_hosts_signature)
{
    found(FOUR);

    struct start start = next_start(START_REFOUNDING);
    start.members_since = start.term;
    start.cluster[0] ^= 1;
    start.newcomers = 0x3;
    forge_members(&start, 0xc);
    sign(&start, 0xc);
    write_forged(&start);
    ck_fails(take(1), SYMPHONY_E_VERDICT, "party 1 has not signed");
}
END_TEST

START_TEST(the_seeds_in_a_box_are_checked_against_their_hashes)
{
    found(FOUR);
    scene.barred[LEDGER_OFFER] = FOUR;
    new_generation(THREE);

    /* The host seals its box anew for each table. */
    struct ledger_keyring *keyring = &world.host[1].ledger->seeds.keyring;
    keyring->generations[keyring->count - 1].sets[_i].seeds[3][0] ^= 1;
    write_row(THREE, 1, "kept");
    scene.barred[LEDGER_OFFER] = 0;
    world_run(1000);
    ck_assert_uint_eq(boxed(2), 0x2);
    ck_fails(take(1), SYMPHONY_E_VERDICT, "do not fit the table's hashes");
}
END_TEST

START_TEST(a_backup_that_cannot_open_the_table_says_why)
{
    found(FOUR);
    back_up(3);
    refresh(THREE);
    write_table(2, &file);
    ck_fails(take(3), SYMPHONY_E_VERDICT, "had no backup_key");
    give_backup_keys(host_bit(1));
    ck_fails(take(1), SYMPHONY_E_VERDICT, "was another key");
    back_up_nothing(1);
    ck_fails(take(1), SYMPHONY_E_VERDICT, "before its cluster had a table");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_box_follows_the_key_and_the_generations);
    tcase_add_test(tests, a_host_that_was_down_fills_its_box_when_it_is_back);
    tcase_add_test(tests, the_box_of_a_removed_host_goes_with_the_next_generation);
    tcase_add_test(tests, backups_of_different_epochs_refound_the_cluster);
    tcase_add_test(tests, a_table_in_the_middle_of_a_refresh_needs_two_generations);
    tcase_add_test(tests, a_table_of_the_backups_epoch_needs_no_box);
    tcase_add_test(tests, signed_starts_lead_through_changes_of_members_and_a_refounding);
    tcase_add_test(tests, no_byte_of_a_table_file_can_change);
    tcase_add_loop_test(tests, an_older_table_or_another_clusters_is_refused, 0, 2);
    tcase_add_loop_test(tests, a_term_needs_a_quorum_of_the_same_members, 0, 3);
    tcase_add_test(tests, a_change_of_members_needs_this_hosts_signature);
    tcase_add_loop_test(tests, the_seeds_in_a_box_are_checked_against_their_hashes, 0, SEED_SETS);
    tcase_add_test(tests, a_backup_that_cannot_open_the_table_says_why);
}
