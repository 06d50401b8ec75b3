/* The store: the ledger's disk, its sealing, and the catalog over it. */
#include <sqlite3.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mpcd/store/catalog.h"
#include "mpcd/store/database_care.h"
#include "mpcd/store/shelves.h"
#include "mpcd/store/tables.h"
#include "proto/text.h"
#include "tests/support/test.h"

static const uint8_t STORE_KEY[SECRET_BYTES] = {1}, FIRST_ID[ID_BYTES] = {0};

static struct store store;
static struct shelves shelves;
static struct ledger_disk disk;
static char path[PATH_MAX];
static size_t suspicions;
static uint8_t suspected[LEDGER_KEY_BYTES];

static void note_suspicion(void *context, const uint8_t *row)
{
    (void)context;
    suspicions++;
    if (row)
        memcpy(suspected, row, sizeof suspected);
}

static void open_store(void)
{
    char name[32];

    snprintf(name, sizeof name, "store-%d-%zu", getpid(), random_below(1000000));
    snprintf(path, sizeof path, "%s", test_path(name));
    ck_ok(store_open(&store, path, STORE_KEY, 0));
    store.on_suspicion = note_suspicion;
    shelves = (struct shelves){store.database, &store.key, store.cache};
    disk = shelves_disk(&shelves);
}

static void sql(const char *statements)
{
    ck_ok(database_run(store.database, statements, NULL, NULL, NULL));
}

/* The ids are in the order of the numbers. */
static struct record numbered(unsigned number)
{
    struct record record = {
        .object = {.id = {1, (uint8_t)(number >> 16), (uint8_t)(number >> 8), (uint8_t)number},
                   .token = DEFAULT_TOKEN,
                   .revision = 1,
                   .object_class = OBJECT_KEY,
                   .origin = SYMPHONY_GENERATED,
                   .rules = {SYMPHONY_KEY_AES_128, 16}}};

    snprintf(record.object.name, NAME_BYTES, "k%u", number);
    fill_random(record.masked.bytes, record.object.rules.bytes);
    return record;
}

/* These two are for a transaction. */
static void put_record(const struct record *record)
{
    struct buffer value = {0}, encoded = {0};
    struct ledger_row row;

    ck_ok(record_row(record, &value, &row));
    put_ledger_row(&encoded, &row);
    disk.put(&shelves, SHELF_ROWS, (struct span){row.key, sizeof row.key}, buffer_span(&encoded));
    buffer_free(&value);
    buffer_free(&encoded);
}

static void remove_record(const struct record *record)
{
    uint8_t key[LEDGER_KEY_BYTES];

    object_row_key(record->object.id, key);
    disk.remove(&shelves, SHELF_ROWS, (struct span){key, sizeof key});
}

#define COMMITTED(writes)                                                                          \
    do {                                                                                           \
        disk.begin(&shelves);                                                                      \
        writes;                                                                                    \
        ck_ok(disk.end(&shelves, true));                                                           \
    } while (0)

static void put_numbered(unsigned from, unsigned to)
{
    for (unsigned number = from; number < to; number++) {
        struct record record = numbered(number);

        put_record(&record);
    }
}

static void put_text_on(enum ledger_shelf shelf, const char *key, const char *value)
{
    disk.put(&shelves, shelf, span_of_text(key), span_of_text(value));
}

static symphony_status get_from(enum ledger_shelf shelf, const char *key, const char *expected)
{
    struct buffer value = {0};
    symphony_status status = disk.get(&shelves, shelf, span_of_text(key), &value);

    ck_assert(status != SYMPHONY_OK || span_equal(buffer_span(&value), span_of_text(expected)));
    buffer_free(&value);
    return status;
}

static uint64_t objects(void)
{
    uint64_t count = 0;

    ck_ok(store_count(&store, &count));
    return count;
}

START_TEST(a_shelf_is_an_ordered_map_of_its_own)
{
    enum ledger_shelf shelf = (enum ledger_shelf)_i, other = (shelf + 1) % LEDGER_SHELVES;
    struct buffer key = {0};

    open_store();
    COMMITTED(put_text_on(shelf, "b", "old"); put_text_on(shelf, "\xff", ""));
    COMMITTED(put_text_on(shelf, "b", "new"); put_text_on(other, "a", "other"));
    ck_ok(get_from(shelf, "b", "new"));
    ck_ok(get_from(shelf, "\xff", ""));
    ck_assert_int_eq(get_from(shelf, "a", ""), SYMPHONY_E_NO_KEY);
    ck_ok(disk.seek(&shelves, shelf, (struct span){0}, &key));
    ck_assert(span_equal(buffer_span(&key), span_of_text("b")));
    ck_ok(disk.seek(&shelves, shelf, span_of_text("ba"), &key));
    ck_assert(span_equal(buffer_span(&key), span_of_text("\xff")));
    COMMITTED(disk.remove(&shelves, shelf, buffer_span(&key)));
    ck_assert_int_eq(disk.seek(&shelves, shelf, buffer_span(&key), &key), SYMPHONY_E_NO_KEY);
}
END_TEST

START_TEST(a_transaction_that_is_dropped_or_fails_writes_nothing)
{
    open_store();
    disk.begin(&shelves);
    put_numbered(0, 1);
    ck_ok(disk.end(&shelves, false));

    /* The writes after the one that fails must not be committed by themselves. */
    sql("PRAGMA max_page_count = 40");
    disk.begin(&shelves);
    put_numbered(0, 2000);
    put_text_on(SHELF_STATE, "last", "");
    ck_fails(disk.end(&shelves, true), SYMPHONY_E_SYSTEM, "full");
    ck_fails(database_condition(store.database), SYMPHONY_E_UNAVAILABLE, "make room");
    ck_assert_int_eq(get_from(SHELF_STATE, "last", ""), SYMPHONY_E_NO_KEY);
    ck_assert_uint_eq(objects(), 0);
    COMMITTED(put_numbered(0, 1));
    ck_assert_uint_eq(objects(), 1);
}
END_TEST

START_TEST(a_value_opens_only_on_its_shelf_under_its_key_and_at_its_host)
{
    open_store();
    COMMITTED(put_text_on(SHELF_STATE, "a", "value"));
    sql("INSERT INTO shelves SELECT shelf, x'62', sealed FROM shelves;"
        "INSERT INTO shelves SELECT shelf + 1, key, sealed FROM shelves");
    ck_ok(get_from(SHELF_STATE, "a", "value"));
    ck_fails(get_from(SHELF_STATE, "b", "value"), SYMPHONY_E_MISMATCH, "damaged");
    ck_fails(get_from(SHELF_STATE + 1, "a", "value"), SYMPHONY_E_MISMATCH, "damaged");
    store.key.host = 1;
    ck_fails(get_from(SHELF_STATE, "a", "value"), SYMPHONY_E_MISMATCH, "damaged");
}
END_TEST

START_TEST(the_catalog_follows_an_object_from_creation_to_purge)
{
    struct key_filter live = {OBJECT_LIVE}, deleted = {OBJECT_DELETED};
    struct record record = numbered(1), found;
    const uint8_t *id = record.object.id;

    open_store();
    COMMITTED(put_record(&record));
    ck_ok(store_find(&store, DEFAULT_TOKEN, "k1", &found));
    ck_assert_mem_eq(found.masked.bytes, record.masked.bytes, 16);
    ck_fails(store_name_is_free(&store, DEFAULT_TOKEN, "k1"), SYMPHONY_E_EXISTS, "exists");
    ck_ok(store_name_is_free(&store, "another", "k1"));

    record.object.state = OBJECT_DELETED;
    record.since = 1000;
    COMMITTED(put_record(&record));
    ck_ok(store_name_is_free(&store, DEFAULT_TOKEN, "k1"));
    ck_assert_int_eq(store_find_prefix(&store, id, &found), SYMPHONY_E_NO_KEY);
    ck_assert_int_eq(store_next(&store, DEFAULT_TOKEN, &live, FIRST_ID, &found), SYMPHONY_E_NO_KEY);
    ck_ok(store_next(&store, DEFAULT_TOKEN, &deleted, FIRST_ID, &found));
    ck_assert(!store_next_deleted(&store, 1000, FIRST_ID, found.object.id));
    ck_assert(store_next_deleted(&store, 1001, FIRST_ID, found.object.id));
    ck_assert_uint_eq(objects(), 1);

    COMMITTED(remove_record(&record));
    ck_assert_int_eq(store_get_any(&store, id, &found), SYMPHONY_E_NO_KEY);
    ck_assert_int_eq(store_next_any(&store, FIRST_ID, &found), SYMPHONY_E_NO_KEY);
    ck_assert_uint_eq(objects() + suspicions, 0);
}
END_TEST

/* With many others in the transaction, the whole cache goes. */
START_TEST(what_is_written_is_forgotten_by_the_cache)
{
    unsigned others = _i ? 2 * MAX_TOUCHED_OBJECTS : 0;
    struct record record = numbered(1000), found;

    open_store();
    COMMITTED(put_record(&record));
    ck_ok(store_get(&store, record.object.id, &found));
    record.object.revision = 2;
    COMMITTED(put_numbered(0, others); put_record(&record));
    ck_ok(store_get(&store, record.object.id, &found));
    ck_assert_uint_eq(found.object.revision, 2);
    COMMITTED(put_numbered(0, others); remove_record(&record));
    ck_assert_int_eq(store_get(&store, record.object.id, &found), SYMPHONY_E_NO_KEY);
}
END_TEST

START_TEST(a_lookup_sees_nothing_of_a_transaction_before_its_commit)
{
    struct record found;

    open_store();
    COMMITTED(put_numbered(0, 1);
              ck_assert_int_eq(store_find(&store, DEFAULT_TOKEN, "k0", &found), SYMPHONY_E_NO_KEY));
    ck_ok(store_find(&store, DEFAULT_TOKEN, "k0", &found));
}
END_TEST

#define OF_K0 " WHERE key = (SELECT key FROM catalog WHERE name = 'k0')"
#define ROW_OF_K1 "(SELECT sealed FROM shelves JOIN catalog USING (key) WHERE name = 'k1')"

static const char *const TAMPERINGS[] = {
    "UPDATE shelves SET sealed = zeroblob(length(sealed))" OF_K0,
    "UPDATE shelves SET sealed = " ROW_OF_K1 OF_K0,
    "DELETE FROM shelves" OF_K0,
    "UPDATE catalog SET name = iif(name = 'k0', 'k1', 'k0')",
    "UPDATE catalog SET label = x'ff'",
    "UPDATE catalog SET since = 1",
};

START_TEST(an_altered_row_is_reported_and_never_used)
{
    struct record found;

    open_store();
    COMMITTED(put_numbered(0, 2));
    sql(TAMPERINGS[_i]);
    ck_fails(store_find(&store, DEFAULT_TOKEN, "k0", &found), SYMPHONY_E_MISMATCH, "damaged");
    ck_assert_uint_eq(suspicions, 1);
    ck_assert(store.misindexed);

    /* The row that is named is the one that the catalog has under the name. */
    uint64_t named = 0;
    ck_ok(database_number(store.database,
                          "SELECT count(*) FROM catalog WHERE name = 'k0' AND key = ?1",
                          VALUES({suspected, sizeof suspected}), &named));
    ck_assert_uint_eq(named, 1);
}
END_TEST

static void assert_all_are_listed(unsigned count)
{
    struct record found = {0};
    uint8_t after[ID_BYTES];

    ck_assert_uint_eq(objects(), count);
    for (unsigned number = 0; number <= count; number++) {
        memcpy(after, found.object.id, ID_BYTES);
        ck_assert_int_eq(store_next_any(&store, after, &found),
                         number < count ? SYMPHONY_OK : SYMPHONY_E_NO_KEY);
    }
    ck_assert_str_eq(found.object.name, numbered(count - 1).object.name);
}

START_TEST(the_catalog_is_mended_or_rebuilt_from_the_rows)
{
    open_store();
    COMMITTED(put_numbered(0, 1500); put_text_on(SHELF_STAGED, "part", "staged"));
    sql("DELETE FROM catalog WHERE rowid % 3 = 0; UPDATE catalog SET name = 'x' WHERE rowid % 3 = "
        "1;"
        "INSERT INTO catalog SELECT randomblob(32), " CATALOG_COLUMNS " FROM catalog;"
        "UPDATE catalog_size SET objects = 7");
    ck_ok(_i ? tables_rebuild(store.database, &store.key)
             : catalog_mend(store.database, &store.key));
    assert_all_are_listed(1500);
    ck_ok(get_from(SHELF_STAGED, "part", "staged"));
}
END_TEST

static symphony_status keep_column(void *context, const struct span *columns)
{
    return buffer_set(context, columns[0]);
}

static bool files_have(struct span bytes)
{
    bool found = false;

    for (int log = 0; log < 2; log++) {
        struct buffer file = {0};
        char name[PATH_MAX + 8];

        snprintf(name, sizeof name, "%s%s", path, log ? "-wal" : "");
        ck_ok(read_file(name, 1 << 24, &file));
        found |= memmem(file.bytes, file.length, bytes.bytes, bytes.length) != NULL;
        buffer_free(&file);
    }
    return found;
}

/* There are enough for SQLite to move them between pages. */
START_TEST(seeds_that_are_replaced_or_removed_leave_the_files)
{
    enum { RECORDS = 64 };
    struct buffer sealed[RECORDS] = {0};
    uint8_t seeds[700] = {0};

    open_store();
    for (size_t step = 0; step < 10 * RECORDS; step++) {
        uint8_t name = (uint8_t)random_below(RECORDS);
        struct span key = {&name, 1}, value = {seeds, 100 + random_below(600)};

        COMMITTED(step % 3 ? disk.put(&shelves, SHELF_SEEDS, key, value)
                           : disk.remove(&shelves, SHELF_SEEDS, key));
        for (size_t at = 0; at + 16 <= sealed[name].length; at += 64)
            ck_assert(!files_have((struct span){sealed[name].bytes + at, 16}));
        buffer_clear(&sealed[name]);
        ck_ok(database_run(store.database, "SELECT sealed FROM seeds WHERE key = ?1", &key,
                           keep_column, &sealed[name]));
        ck_assert(step % 3 == 0 || files_have(buffer_span(&sealed[name])));
    }
}
END_TEST

static off_t size_of_store(void)
{
    struct stat file;

    ck_ok(database_scrub(store.database, 0));
    ck_assert_int_eq(stat(path, &file), 0);
    return file.st_size;
}

START_TEST(a_store_is_as_small_after_purges_as_before)
{
    open_store();

    off_t empty = size_of_store();
    COMMITTED(put_numbered(0, 3000));
    disk.begin(&shelves);
    for (unsigned number = 0; number < 3000; number++) {
        struct record record = numbered(number);

        remove_record(&record);
    }
    ck_ok(disk.end(&shelves, true));
    ck_assert_int_eq(size_of_store(), empty);
}
END_TEST

START_TEST(a_store_opens_only_for_its_party_key_and_format)
{
    const uint8_t other_key[SECRET_BYTES] = {2};
    struct store again;

    open_store();
    ck_fails(store_open(&again, path, other_key, 0), SYMPHONY_E_CONFIG, "another store key");
    ck_fails(store_open(&again, path, STORE_KEY, 1), SYMPHONY_E_CONFIG, "another party");
    sql("PRAGMA user_version = 99");
    ck_fails(store_open(&again, path, STORE_KEY, 0), SYMPHONY_E_CONFIG, "99");
}
END_TEST

static uint64_t sqlite_steps;

static int count_step(void *unused)
{
    (void)unused;
    sqlite_steps++;
    return 0;
}

static int watch_connection(sqlite3 *handle, char **error, const sqlite3_api_routines *routines)
{
    (void)error, (void)routines;
    sqlite3_progress_handler(handle, 1, count_step, NULL);
    return SQLITE_OK;
}

/* The work of making a key, finding it in every way and removing it, beside so many others. */
static uint64_t steps_beside(unsigned others)
{
    struct record record = numbered(others), found;
    const uint8_t *id = record.object.id;

    open_store();
    COMMITTED(put_numbered(0, others));
    sqlite_steps = 0;
    ck_ok(store_name_is_free(&store, DEFAULT_TOKEN, record.object.name));
    COMMITTED(put_record(&record));
    ck_assert_uint_eq(objects(), others + 1);
    ck_ok(store_get(&store, id, &found));
    ck_ok(store_find(&store, DEFAULT_TOKEN, record.object.name, &found));
    ck_ok(store_find_prefix(&store, id, &found));
    ck_ok(store_next_token(&store, record.object.name, "", &found));
    for (symphony_term term = 0; term <= SYMPHONY_TERM_ALIAS; term++) {
        struct key_filter filter = {OBJECT_LIVE, term, object_term(&record.object, term)};

        ck_ok(store_next(&store, DEFAULT_TOKEN, &filter, FIRST_ID, &found));
        ck_assert_int_eq(store_next(&store, DEFAULT_TOKEN, &filter, id, &found), SYMPHONY_E_NO_KEY);
    }
    ck_ok(store_next_any(&store, FIRST_ID, &found));
    ck_assert(!store_next_deleted(&store, UINT32_MAX, FIRST_ID, found.object.id));
    COMMITTED(remove_record(&record));
    return sqlite_steps;
}

START_TEST(the_work_for_one_key_does_not_grow_with_the_store)
{
    sqlite3_auto_extension((void (*)(void))watch_connection);

    uint64_t small = steps_beside(10), large = steps_beside(10000);
    ck_assert_uint_gt(small, 0);
    ck_assert_uint_le(large, 2 * small);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_shelf_is_an_ordered_map_of_its_own, 0, LEDGER_SHELVES);
    tcase_add_test(tests, a_transaction_that_is_dropped_or_fails_writes_nothing);
    tcase_add_test(tests, a_value_opens_only_on_its_shelf_under_its_key_and_at_its_host);
    tcase_add_test(tests, the_catalog_follows_an_object_from_creation_to_purge);
    tcase_add_loop_test(tests, what_is_written_is_forgotten_by_the_cache, 0, 2);
    tcase_add_test(tests, a_lookup_sees_nothing_of_a_transaction_before_its_commit);
    tcase_add_loop_test(tests, an_altered_row_is_reported_and_never_used, 0, COUNT_OF(TAMPERINGS));
    tcase_add_loop_test(tests, the_catalog_is_mended_or_rebuilt_from_the_rows, 0, 2);
    tcase_add_test(tests, seeds_that_are_replaced_or_removed_leave_the_files);
    tcase_add_test(tests, a_store_is_as_small_after_purges_as_before);
    tcase_add_test(tests, a_store_opens_only_for_its_party_key_and_format);
    tcase_add_test(tests, the_work_for_one_key_does_not_grow_with_the_store);
}
