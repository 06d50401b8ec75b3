/* The tree, catching up, and repairs. */
#include <stdlib.h>

#include "tests/ledger/scene.h"

#define KEYS 600
#define MANY_ROWS 100000

/* ---- The tree against its definition in docs/ledger.md ---- */

static uint8_t keys[KEYS][LEDGER_KEY_BYTES];
static bool present[KEYS];

static int compare_keys(const void *a, const void *b)
{
    return memcmp(a, b, LEDGER_KEY_BYTES);
}

/* Of the present keys in a range of the sorted ones. A row's digest here is its key. */
static void defined_digest(size_t first, size_t end, unsigned depth, uint8_t digest[DIGEST_BYTES])
{
    struct buffer node = {0};

    put_u8(&node, 1);
    for (unsigned digit = 0; digit < 16; digit++) {
        size_t from = first, count = 0, only = 0;

        for (; first < end && (keys[first][depth / 2] >> (depth % 2 ? 0 : 4) & 15) == digit;
             first++)
            if (present[first])
                count++, only = first;
        put_u8(&node, (uint8_t)min_size(count, 2));
        for (unsigned twice = 0; count == 1 && twice < 2; twice++)
            put_bytes(&node, keys[only], LEDGER_KEY_BYTES);
        if (count > 1)
            defined_digest(from, first, depth + 1, put_space(&node, DIGEST_BYTES));
    }
    ck_ok(digest_encoding(digest, "symphony ledger node", &node));
}

static void store_part(void *disk, const struct part *part, struct span bytes)
{
    memory_disk_set(disk, part->shelf, part_key(part), bytes);
}

START_TEST(the_tree_depends_on_its_keys_alone)
{
    static struct memory_disk memory;
    struct ledger_disk disk = memory_disk_interface(&memory);
    uint8_t top[DIGEST_BYTES] = {0}, defined[DIGEST_BYTES];
    struct tree tree;

    /* Some differ only in their last digits. */
    fill_random(keys, sizeof keys);
    for (size_t i = 1; i < 20; i++) {
        memcpy(keys[i], keys[0], LEDGER_KEY_BYTES);
        keys[i][LEDGER_KEY_BYTES - 1] ^= (uint8_t)i;
    }
    qsort(keys, KEYS, sizeof keys[0], compare_keys);
    for (unsigned round = 0; round <= 100; round++) {
        tree_init(&tree, &disk, REALM_ROWS, top);
        for (size_t i = 0; i < KEYS; i++) {
            size_t at = round < 100 ? random_below(KEYS) : i;

            present[at] = random_below(100) >= round;

            struct slot slot = {present[at] ? SLOT_ROW : SLOT_EMPTY};
            memcpy(slot.key, keys[at], LEDGER_KEY_BYTES);
            memcpy(slot.digest, keys[at], DIGEST_BYTES);
            EXPECT_OK(tree_set(&tree, &slot));
        }
        ck_ok(tree_seal(&tree, top));
        ck_ok(tree_write(&tree, store_part, &memory));
        tree_free(&tree);
        defined_digest(0, KEYS, 0, defined);
        ck_assert(digest_equal(top, defined) || !memchr(present, true, KEYS));
    }
    ck_assert(digest_is_zero(top) && memory.counts[SHELF_ROW_NODES] == 0);
}
END_TEST

/* ---- Catching up ---- */

static void add_rows(unsigned first, unsigned count, const char *text)
{
    static struct ledger_write writes[LEDGER_MAX_WRITES];

    for (unsigned done = 0; done < count; done += LEDGER_MAX_WRITES) {
        struct ledger_entry *entry = &begin(THREE)->entry;

        entry->writes = writes;
        entry->write_count = min_size(count - done, LEDGER_MAX_WRITES);
        for (unsigned i = 0; i < entry->write_count; i++) {
            writes[i] = (struct ledger_write){{.value = span_of_text(text)}, !*text};
            row_key(first + done + i, writes[i].row.key);
        }
        change_sign(&scene.change);
        ck_assert_int_eq(submit(THREE)->fate, FATE_APPLIED);
    }
}

START_TEST(a_large_table_is_fetched_while_it_changes_and_is_cheap_to_use)
{
    struct memory_disk *disk = &world.host[3].disk;

    scene_found(FOUR);
    host_stop(3);
    add_rows(0, MANY_ROWS, "one of many");
    host_start(3);

    /* A block every 5 ms, and a round trip takes 2. Nothing shows until all is there. */
    int64_t began = world.ms;
    for (unsigned row = 0; disk->counts[SHELF_ROWS] == 0; row++) {
        EXPECT_OK(change_submit(sign_write(THREE, row, "changed"), 0, scene.tag));
        world_run(5);
        EXPECT(world.ms < began + 5000, "it does not catch up");
    }
    ck_assert_uint_eq(disk->counts[SHELF_ROWS], MANY_ROWS);
    world_run(1000);
    assert_alike(FOUR);

    size_t reads = disk->reads;
    restart(3);
    write_row(THREE, MANY_ROWS, "one more");
    ck_assert_uint_le(disk->reads - reads, 50);
}
END_TEST

START_TEST(a_fetch_removes_what_the_table_no_longer_has)
{
    scene_found(FOUR);
    add_rows(0, 1000, "doomed");
    host_stop(3);
    add_rows(_i == 0 ? 0 : 100, 1000, "");
    add_blocks(THREE, 5000, KEPT_BLOCKS);
    restart(3);
    assert_alike(FOUR);
}
END_TEST

static bool garble_parts(unsigned from, unsigned to, struct buffer *message)
{
    (void)to;
    if (from < 2 && message_type(buffer_span(message)) == LEDGER_PARTS)
        message->bytes[message->length - 1] ^= 1;
    return true;
}

START_TEST(false_parts_are_refused_and_another_peer_is_asked)
{
    scene_found(FOUR);
    add_rows(0, 1000, "true");
    host_stop(3);
    memory_disk_wipe(&world.host[3].disk);
    world.watchers.sent = garble_parts;
    restart(3);
    assert_alike(FOUR);
}
END_TEST

START_TEST(a_table_that_no_quorum_has_signed_is_not_taken)
{
    scene_found(FOUR);

    /* The present rows, at a later height, in a later term, and from a start with other keys. */
    struct news news = forge_flattery(3, 1);
    struct signed_table *table = &news.pledges.table;
    if (_i == 0) {
        table->at.height += 100;
        ck_ok(checkpoint_seal(&table->at));
        forge_signatures(&table->at.signatures, 3, FOUR);
    } else {
        table->start.kind = START_TERM;
        table->start.term++;
        table->start.height = table->at.height;
        memcpy(table->start.root, table->at.root, DIGEST_BYTES);
        forge_members(&table->start, _i == 2 ? 0xa : FOUR);
        forge_signatures(&table->start.signatures, 3, _i == 2 ? 0x8 : FOUR);
        *table = table_at_start(&table->start);
    }
    forge_news(3, 1, &news);
    world_run(A_MOMENT);
    ck_assert(host_status(1).standing.term == 1 && host_status(1).standing.height == 1);
}
END_TEST

/* ---- Repairs ---- */

START_TEST(a_scrub_mends_any_shelf_of_the_table)
{
    enum ledger_shelf shelf = (enum ledger_shelf)_i;
    struct memory_disk *disk = &world.host[1].disk;
    struct span key, value;

    scene_found(THREE);
    add_rows(0, 3000, "sound");
    for (size_t n = disk->counts[shelf]; n-- > 0;)
        if (n % 3 < 2 && memory_disk_nth(disk, shelf, n, &key, &value))
            memory_disk_set(disk, shelf, key,
                            (struct span){value.bytes, n % 3 * (value.length - 1)});
    ledger_scrub(world.host[1].ledger);
    host_wake(1);
    world_run(5000);
    assert_alike(THREE);
    ck_assert(world.host[1].events[EVENT_REPAIRED] && !host_status(1).scrubbing);
}
END_TEST

START_TEST(a_row_that_has_come_back_from_the_dead_is_removed)
{
    struct buffer dead = {0};
    uint8_t key[LEDGER_KEY_BYTES];
    struct span value;

    scene_found(THREE);
    add_rows(0, 100, "sound");
    row_key(7, key);
    ck_assert(memory_disk_get(&world.host[1].disk, SHELF_ROWS, digest_span(key), &value));
    ck_ok(buffer_set(&dead, value));
    write_row(THREE, 7, "");
    memory_disk_set(&world.host[1].disk, SHELF_ROWS, digest_span(key), buffer_span(&dead));
    if (_i == 0)
        ledger_scrub(world.host[1].ledger);
    else
        ledger_suspect(world.host[1].ledger, key);
    host_wake(1);
    world_run(A_MOMENT);
    assert_alike(THREE);
}
END_TEST

START_TEST(a_damaged_head_tree_and_seeds_are_fetched_unasked)
{
    struct memory_disk *disk = &world.host[1].disk;
    struct span key, value;

    scene_found(THREE);
    add_rows(0, 100, "sound");
    host_stop(1);
    memory_disk_set(disk, SHELF_STATE, span_of_text("head"), span_of_text("junk"));
    memory_disk_set(disk, SHELF_SEEDS, digest_span(scene.drawn.name), span_of_text("junk"));
    host_start(1);
    ck_assert(!host_status(1).standing.may_serve);
    world_run(A_MOMENT);
    ck_assert(memory_disk_nth(disk, SHELF_ROW_NODES, 0, &key, &value));
    memory_disk_set(disk, SHELF_ROW_NODES, key, (struct span){0});
    sign_write(THREE, 1, "meets the damage");

    const struct told *told = submit(THREE);
    world_run(1000);
    ck_assert_int_eq(told->fate, FATE_APPLIED);
    assert_alike(THREE);

    host_stop(1);
    memory_disk_set(disk, SHELF_STATE, span_of_text("pledges"), span_of_text("\1junk"));
    ck_fails(host_open(1), SYMPHONY_E_SYSTEM, "move the store away");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_tree_depends_on_its_keys_alone);
    tcase_add_test(tests, a_large_table_is_fetched_while_it_changes_and_is_cheap_to_use);
    tcase_add_loop_test(tests, a_fetch_removes_what_the_table_no_longer_has, 0, 2);
    tcase_add_test(tests, false_parts_are_refused_and_another_peer_is_asked);
    tcase_add_loop_test(tests, a_table_that_no_quorum_has_signed_is_not_taken, 0, 3);
    tcase_add_loop_test(tests, a_scrub_mends_any_shelf_of_the_table, 0, SHELF_STATE);
    tcase_add_loop_test(tests, a_row_that_has_come_back_from_the_dead_is_removed, 0, 2);
    tcase_add_test(tests, a_damaged_head_tree_and_seeds_are_fetched_unasked);
}
